"""Turn an order into a plan: the run that it starts or continues, its rater, its posts, and how long they take."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import LOGITS, Order, Prompting, Scope
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.domain.wording import counted, duration
from deprisk_desktop.library.language_files import LanguageFile
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import checking, choosing, encoding, library, prompting
from deprisk_desktop.study.encoding import TaughtHead
from deprisk_desktop.study.runs import ASIDE, list_runs, unused_name
from deprisk_desktop.study.schemes import find_scheme, known_schemes

# What a recipe gains from the computer that starts its run, or holds only to be read. Orders match without them.
SETTLED = {"weights", "skimmed", ASIDE, "model", "calibration", "probe_auroc", "unfit"}
MEASURED_POSTS = 500
NEW = 0  # the id of a run that is not stored yet


class UnfitModelError(DepRiskError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason} Choose a larger model, or give --allow-unfit, and the run will carry a mark.")
        self.reason = reason


@dataclass(frozen=True)
class Plan:
    run: Run
    selected: int
    waiting: list[int]
    rater: Callable[[], Callable[[str], Any]]  # for the child process
    seconds: float | None = None  # a language model's
    findings: str = ""

    def outlook(self) -> str:
        """For the user, before a language model starts."""
        if self.seconds is None or not self.waiting:
            return ""
        return f"{self.findings} {counted(len(self.waiting), 'post')} will take about {duration(self.seconds)}."


def plan(project: Project, order: Order, job: Job) -> Plan:
    return plan_for(project, run_for(project, order, job), job, order.allow_unfit)


def run_for(project: Project, order: Order, job: Job) -> Run:
    """The run that has this recipe (and this name, if one is given), or else a new one. No model is loaded."""
    with project.reading() as db:
        if not stored_posts.count(db):
            raise DepRiskError(f"{project.path.name} has no posts yet. Import a file first (`deprisk import`).")
    if order.name is not None and not (order.name.strip() and order.name.isprintable()):
        raise DepRiskError("A run's name needs some letters or digits, on one line. Choose another.")
    model = library.find_model(order.model, job)
    scheme = _scheme_for(project, order, model)
    if isinstance(model, LanguageFile):
        recipe = prompting.recipe_for(project, scheme, model, order)
    elif order.prompting not in (Prompting(), Prompting(method=LOGITS)):
        raise DepRiskError("Methods, trials, prompts and examples are for a language model. Choose one (--model).")
    else:
        recipe = encoding.recipe_for(scheme, model)
    if selection := replace(order.scope, seed=order.seed if order.scope.sample else None).to_dict():
        recipe["selection"] = selection
    runs = list_runs(project)
    name = order.name or unused_name(f"{scheme.name}-{model.name if model else 'starter'}", [run.name for run in runs])
    return _matching(runs, scheme, recipe, order.name) or Run(NEW, name, scheme, recipe)


def plan_for(project: Project, run: Run, job: Job, allow_unfit: bool = True) -> Plan:
    """From the run's recipe alone."""
    with project.reading() as db:
        if run.id == NEW:
            selected = waiting = choosing.draw(db, Scope(**run.recipe.get("selection", {})))
        else:
            columns = stored_posts.columns(db)
            selected = columns["post"][choosing.selected(db, run, columns, stored_posts.names(db, columns))]
            waiting = np.intersect1d(selected, stored_runs.unrated_posts(db, run)).astype(int)
    if run.recipe["rater"] == encoding.RATER:
        _require_fit(run, allow_unfit, "was taught by a model that cannot tell the built-in probes apart")
        # A run keeps its weight type on any computer, so that all its ratings are made alike.
        run = replace(run, recipe=run.recipe | {"weights": run.recipe.get("weights") or encoding.weight_type_here(job)})
        return Plan(run, len(selected), waiting.tolist(), encoding.rater_maker_of(run, job))

    checked = prompting.check(project, run.scheme, run.recipe, job)
    run = replace(run, recipe=checked.settled(run.recipe["method"]) | run.recipe)
    _require_fit(run, allow_unfit, checked.probes.verdict())
    with project.reading() as db:
        texts = stored_posts.texts(db, waiting[:: len(waiting) // MEASURED_POSTS + 1].tolist())
    seconds = len(waiting) * checked.seconds_a_post(run.recipe, sum(map(len, texts)) / (len(texts) or 1))
    findings = f"{checked.model.name} {checked.probes.verdict()}. It reads {checking.describe_engine(checked.engine)}."
    return Plan(run, len(selected), waiting.tolist(), checked.rater_maker(run.recipe, job), seconds, findings)


def resumable(run: Run) -> bool:
    """Whether this version of the program has the run's recipe, and so can add to it."""
    if run.holds_changes:
        return False
    if run.recipe["rater"] == encoding.RATER:
        return encoding.is_current(run.scheme, run.recipe) and encoding.skims_alike(run.recipe)
    return run.recipe["rater"] == prompting.RATER and prompting.is_current(run.recipe)


def _scheme_for(project: Project, order: Order, model: LanguageFile | TaughtHead | None) -> Scheme:
    if order.scheme is not None:
        return order.scheme if isinstance(order.scheme, Scheme) else find_scheme(order.scheme, project)
    if not isinstance(model, TaughtHead):
        return find_scheme()
    bare = model.head.scheme  # a head holds no definitions, but this project may
    return next((known for known in known_schemes(project).values() if known.without_definitions() == bare), bare)


def _matching(runs: list[Run], scheme: Scheme, recipe: dict[str, Any], name: str | None) -> Run | None:
    def asked(recipe: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in recipe.items() if key not in SETTLED}

    for run in reversed(runs):
        alike = asked(run.recipe) == asked(recipe) and encoding.skims_alike(run.recipe)
        if run.scheme == scheme and alike and name in (None, run.name):
            return replace(run, recipe={key: value for key, value in run.recipe.items() if key != ASIDE})
        if run.name == name:
            raise DepRiskError(f'The run "{name}" was made another way, and cannot be added to. Choose another name.')
    return None


def _require_fit(run: Run, allow_unfit: bool, reason: str) -> None:
    if run.unfit and not allow_unfit:
        raise UnfitModelError(f"{run.recipe['model']} is unfit to label. It {reason}.")
