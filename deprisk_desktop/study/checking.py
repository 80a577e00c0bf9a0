"""Check a language model before it labels. The results are kept for this computer, and hold only numbers."""

import contextlib
import functools
import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.hardware import Hardware
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import LOGITS
from deprisk_desktop.inference.worker import call_in_child, map_in_child
from deprisk_desktop.library import language_files
from deprisk_desktop.library.language_files import LanguageFile
from deprisk_desktop.locations import home
from deprisk_desktop.raters import probes, self_check
from deprisk_desktop.raters.generating_rater import GeneratingRater
from deprisk_desktop.raters.language_rater import PROMPTING_VERSION
from deprisk_desktop.raters.logit_rater import LogitRater
from deprisk_desktop.raters.probes import Calibration
from deprisk_desktop.raters.prompts import Prompt, default_instructions
from deprisk_desktop.raters.self_check import EngineCheck
from deprisk_desktop.reports.files import replacing
from deprisk_desktop.study.schemes import built_in_questions, find_scheme


@dataclass(frozen=True)
class ProbeCheck:
    method: str
    calibration: Calibration
    separations: dict[str, float]  # by the title of each question that was probed
    seconds: float  # for a probe of the mean length

    @property
    def auroc(self) -> float:
        return float(np.mean(list(self.separations.values())))

    @property
    def fit(self) -> bool:
        overall, each = probes.FIT[self.method]
        return self.auroc >= overall and min(self.separations.values()) >= each

    def verdict(self) -> str:
        (overall, each), worst = probes.FIT[self.method], min(self.separations, key=self.separations.__getitem__)
        if self.fit:
            return f"tells the built-in probes apart (AUROC {self.auroc:.2f})"
        found, needed = f"{self.auroc:.2f}", overall
        if self.auroc >= overall:
            found, needed = f"{self.separations[worst]:.2f} on {worst.lower()}", each
        return f"cannot tell the built-in probes apart (AUROC {found}, where chance is 0.5 and {needed} is needed)"


def describe_engine(check: EngineCheck) -> str:
    shared = f"with {check.gpu_layers} of {check.layers} layers on the GPU"
    where = "on the processor" if not check.gpu_layers else "on the GPU" if check.gpu_layers == check.layers else shared
    path = "" if check.fast else "; the fast path failed its check, so the slower plain one is used"
    return f"{check.tokens_per_second:,.0f} tokens/s {where}{path}"


def earlier_engine_check(model: LanguageFile, hardware: Hardware) -> EngineCheck | None:
    kept = _recalled(_place(model, hardware, "engine"))
    return EngineCheck(**kept) if kept else None


def check_engine(model: LanguageFile, hardware: Hardware, job: Job) -> EngineCheck:
    """Whether the fast path gives the plain path's logits here, and how fast the model reads."""

    def measure() -> dict[str, Any]:
        check = functools.partial(self_check.check_engine, language_files.verified_path(model, job))
        job.report(f"Checking {model.name} on this computer")
        try:
            return asdict(call_in_child(functools.partial(check, try_fast=True), job))
        except DepRiskError:  # the fast path may even stop the engine; any other fault will come again
            job.check()
            return asdict(call_in_child(functools.partial(check, try_fast=False), job))

    return EngineCheck(**_kept(_place(model, hardware, "engine"), measure))


def check_probes(model: LanguageFile, hardware: Hardware, prompt: Prompt, method: str, job: Job) -> ProbeCheck:
    """On the prompt's questions that the probes answer. If it has others, the emotions stand in for those."""
    scheme = prompt.scheme
    probed = [scheme.is_mind or question.meaning in built_in_questions() for question in scheme.questions]
    texts = probes.probe_texts(scheme)
    read = slice(None) if any(probed) else probes.BASELINE
    separations: dict[str, float] = {}
    if not all(probed):
        usual = Prompt(find_scheme(), default_instructions(), prompt.definitions)
        stand_in = check_probes(model, hardware, usual, method, job)
        usual_scores, _ = _read_probes(model, hardware, usual, method, texts, job)
        separations |= stand_in.separations
    scores, seconds = _read_probes(model, hardware, prompt, method, texts[read], job)
    parts = []
    for question, place, answered in zip(scheme.questions, scheme.places, probed, strict=True):
        if answered:
            parts.append(part := probes.calibrate(question, scores[:, place]))
            settled = part.applied(scores[:, place]) if method == LOGITS else scores[:, place]
            separations[question.title] = probes.separation(question, settled)
        else:
            parts.append(probes.carry_over(stand_in.calibration, usual_scores[read], question, scores[:, place]))
    return ProbeCheck(method, Calibration.joined(parts), separations, seconds)


def _read_probes(
    model: LanguageFile, hardware: Hardware, prompt: Prompt, method: str, texts: list[str], job: Job
) -> tuple[np.ndarray, float]:
    """Their raw scores, and the mean seconds for one."""

    def measure() -> dict[str, Any]:
        kind, gguf = LogitRater if method == LOGITS else GeneratingRater, language_files.verified_path(model, job)
        rater = functools.partial(kind, gguf, prompt, check_engine(model, hardware, job).fast)
        stage, readings = f"Calibrating {model.name}", list[tuple[np.ndarray, float]]()
        job.report(stage, 0, len(texts), "probes")
        reader, batches = functools.partial(self_check.probe_reader, rater), ((None, [text]) for text in texts)
        with contextlib.closing(map_in_child(reader, batches, job, threads=1)) as replies:
            for _, reply in replies:
                readings += reply
                job.report(stage, len(readings), len(texts), "probes")
        scores, seconds = zip(*readings, strict=True)
        # The first one's time includes the instructions.
        return {"scores": np.array(scores).tolist(), "seconds": float(np.mean(seconds[1:]))}

    kept = _kept(_place(model, hardware, method, prompt.turns(), texts), measure)
    return np.array(kept["scores"]), kept["seconds"]


def _place(model: LanguageFile, hardware: Hardware, *question: object) -> Path:
    machine = hardware.build, hardware.cores, [(gpu.name, gpu.backend) for gpu in hardware.gpus]
    key = hashlib.sha256(json.dumps([model.sha256, machine, PROMPTING_VERSION, question]).encode()).hexdigest()
    return home() / "checks" / f"{key[:24]}.json"


def _recalled(path: Path) -> dict[str, Any] | None:
    try:
        return json.loads(path.read_bytes())
    except OSError, ValueError:
        return None


def _kept(path: Path, measure: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    if not (found := _recalled(path)):
        found = measure()
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_text(json.dumps(found))
    return found
