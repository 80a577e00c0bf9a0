"""Get a language model ready to rate: its recipe, its checks, and how long it will take."""

import functools
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import LOGITS, Order
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.inference import machine
from deprisk_desktop.library import language_files
from deprisk_desktop.library.language_files import LanguageFile
from deprisk_desktop.raters.generating_rater import GeneratingRater
from deprisk_desktop.raters.language_rater import PROMPTING_VERSION, LanguageRater
from deprisk_desktop.raters.logit_rater import LogitRater
from deprisk_desktop.raters.probes import Calibration, probe_texts
from deprisk_desktop.raters.prompts import Prompt, default_instructions
from deprisk_desktop.raters.self_check import EngineCheck
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import checking, choosing
from deprisk_desktop.study.browsing import read_results
from deprisk_desktop.study.runs import find_run

RATER = "language model"
SENTENCE_CHARACTERS = 80


def recipe_for(project: Project, scheme: Scheme, model: LanguageFile, order: Order) -> dict[str, Any]:
    """All but what the probes settle."""
    asked = order.prompting
    recipe = {
        "rater": RATER,
        "model": model.name,
        "sha256": model.sha256,
        "prompting": PROMPTING_VERSION,
        **asked.method_recipe(order.seed),
        "instructions": "\n".join((asked.instructions or "").strip().splitlines()) or default_instructions(),
        "definitions": asked.definitions,
    }
    if asked.examples_from is None:
        return recipe
    gold = read_results(project, find_run(project, asked.examples_from))
    examples = choosing.examples(project, gold, scheme, asked.examples, order.seed)
    return recipe | {"examples_from": asked.examples_from, "examples": examples}


def is_current(recipe: dict[str, Any]) -> bool:
    return recipe["prompting"] == PROMPTING_VERSION


@dataclass(frozen=True)
class Checked:
    """A model with one prompt, checked on this computer."""

    model: LanguageFile
    prompt: Prompt
    engine: EngineCheck
    probes: checking.ProbeCheck

    def settled(self, method: str) -> dict[str, Any]:
        """The rest of a new run's recipe. The run keeps it on any computer."""
        calibration = {"calibration": asdict(self.probes.calibration)} if method == LOGITS else {}
        return calibration | {"probe_auroc": round(self.probes.auroc, 4), "unfit": not self.probes.fit}

    def rater_maker(self, recipe: dict[str, Any], job: Job) -> Callable[[], LanguageRater]:
        """For the child process."""
        if recipe["method"] == LOGITS:
            return self.logit_rater_maker(recipe, job)
        sampling = recipe["trials"], recipe["temperature"], recipe["seed"]
        gguf = language_files.verified_path(self.model, job)
        return functools.partial(GeneratingRater, gguf, self.prompt, self.engine.fast, *sampling)

    def logit_rater_maker(self, recipe: dict[str, Any], job: Job) -> Callable[[], LogitRater]:
        calibration = Calibration(**recipe["calibration"]) if "calibration" in recipe else None
        gguf = language_files.verified_path(self.model, job)
        return functools.partial(LogitRater, gguf, self.prompt, self.engine.fast, calibration)

    def seconds_a_post(self, recipe: dict[str, Any], characters: float) -> float:
        """A probe's measured time, and the reading of what a post has more."""
        texts = probe_texts(self.prompt.scheme)
        more = characters - sum(map(len, texts)) / len(texts)
        readings = 1 if self.engine.fast or recipe["method"] != LOGITS else len(self.prompt.scheme.questions)
        seconds = self.probes.seconds + readings * more / self.engine.characters_per_second
        if self.prompt.scheme.is_mind and recipe["method"] == LOGITS:  # each sentence is read again, for the evidence
            seconds += characters / SENTENCE_CHARACTERS * self.probes.seconds / 2
        return recipe.get("trials", 1) * max(seconds, self.probes.seconds / 2)


def check(project: Project, scheme: Scheme, recipe: dict[str, Any], job: Job) -> Checked:
    alike = [model for model in language_files.listed().values() if model.sha256 == recipe["sha256"]]
    if not alike:
        raise DepRiskError(f"This run needs {recipe['model']}, which is not on this computer. Download or add it.")
    model = max(alike, key=lambda model: (model.present, model.name == recipe["model"]))
    language_files.verified_path(model, job)
    examples = recipe.get("examples", [])
    with project.reading() as db:
        texts = stored_posts.texts(db, [example["post"] for example in examples])
    if len(texts) < len(examples):
        raise DepRiskError("A post that this run's prompt shows as an example has been removed. Start a new run.")
    shown = tuple((text, tuple(example["answers"])) for text, example in zip(texts, examples, strict=True))
    prompt, hardware = Prompt(scheme, recipe["instructions"], recipe["definitions"], shown), machine.hardware(job)
    engine = checking.check_engine(model, hardware, job)
    return Checked(model, prompt, engine, checking.check_probes(model, hardware, prompt, recipe["method"], job))


def wording(scheme: Scheme, instructions: str, definitions: bool) -> str:
    """The prompt up to the post, without examples."""
    return Prompt(scheme, instructions.strip() or default_instructions(), definitions).turns()[0]
