"""Cross-validate by timeline against gold labels: a learned model of change beside the rule, and the whole pipeline."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from deprisk_desktop.analysis import clpsych as measures
from deprisk_desktop.domain import mind
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.raters import change_model
from deprisk_desktop.raters import teaching as fitting
from deprisk_desktop.raters.head import linear
from deprisk_desktop.store import changes as stored_changes
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import clpsych, planning, self_states, teaching
from deprisk_desktop.study.browsing import read_results, with_changes
from deprisk_desktop.study.runs import unused_name

FEWEST_TIMELINES = 4
FEWEST_CHANGES = 3
RULE, LEARNED, TAUGHT = "starter, rule", "starter, learned changes", "taught head, rule"
HEADLINES = {
    "t1_1_rank": "Subelement F1", "t1_2_rank": "Presence RMSE", "t2pl_sw_f1": "Switch F1",
    "t2pl_esc_f1": "Escalation F1", "t2_rank": "Task 2 rank F1", "t3_rouge_l_recall": "ROUGE-L recall",
}  # fmt: skip


@dataclass(frozen=True)
class Learned:
    """Moments of change for a run's posts, from a model that gold taught. They are not stored yet."""

    base: Run
    gold: Run
    marks: np.ndarray


@dataclass(frozen=True)
class Validation:
    systems: dict[str, measures.Scores]
    notes: list[str]
    learned: Learned | None

    def table(self) -> tuple[list[str], list[list[str]]]:
        keys = [key for key in HEADLINES if any(scores.get(key) is not None for scores in self.systems.values())]
        rows = [
            [name, *("–" if (value := scores.get(key)) is None else f"{value:.3f}" for key in keys)]
            for name, scores in self.systems.items()
        ]
        return ["System", *map(HEADLINES.__getitem__, keys)], rows


def cross_validate(project: Project, gold: Run, job: Job) -> Validation:
    """No system is scored on a timeline that taught it. One that cannot be taught is left out, with the reason."""
    base = self_states.brought_up_to_date(project, planning.run_for(project, self_states.STARTER_ORDER, job), job)
    truth, systems, learned = read_results(project, gold), {RULE: base}, None
    labelled = (truth.answered | ~np.isnan(truth.changes).all(axis=1)) & (truth.person > 0)
    if (timelines := len(np.unique(truth.person[labelled]))) < FEWEST_TIMELINES:
        raise DepRiskError(
            f'"{gold.name}" labels {counted(timelines, "timeline")}. This needs {FEWEST_TIMELINES} or more.'
        )
    notes = [
        f"{labelled.sum():,} posts of {timelines:,} timelines, in {min(fitting.FOLDS, timelines)} folds by timeline."
    ]
    try:
        held_out, learned = _learn_changes(project, base, truth, job)
        systems[LEARNED] = with_changes(base, held_out)
    except _TooFewError as error:
        notes.append(str(error))
    try:
        lesson = teaching.teach(project, gold, job)
        answers = base.answers.copy()
        answers[np.searchsorted(base.post, lesson.posts)] = lesson.held_out
        systems[TAUGHT] = with_changes(replace(base, answers=answers))
    except DepRiskError as error:
        job.check()
        notes.append(f"No head could be taught. {error}")
    return Validation({name: _scores(project, truth, each, labelled) for name, each in systems.items()}, notes, learned)


def keep(project: Project, learned: Learned, name: str | None = None) -> Run:
    """As a run: the starter's ratings as they now stand, with the learned changes. It takes no more posts."""
    recipe = {
        "changes": f"learned from {learned.gold.name}",
        "marks": hashlib.sha256(learned.marks.tobytes()).hexdigest(),
    }
    with project.transaction() as db:
        name = unused_name(name or "mind-learned-changes", [run.name for run in stored_runs.all_runs(db)])
        run = stored_runs.add_run(db, name, learned.base.scheme, learned.base.recipe | recipe)
        stored_runs.copy_ratings(db, learned.base, run)
        stored_changes.add_marks(db, run, learned.marks.tolist())
    return run


class _TooFewError(Exception):
    pass


def _learn_changes(project: Project, base: Results, truth: Results, job: Job) -> tuple[np.ndarray, Learned]:
    """Held-out marks for the labelled posts, and marks for all from a model that saw every label."""
    assert base.run
    assert truth.run
    order = base.timeline_order()
    order = order[base.rated[order]]
    ordered, targets = base.take(order), np.sign(np.abs(truth.changes[order]))
    known = ~np.isnan(targets).any(axis=1)
    if (targets[known].sum(axis=0) < FEWEST_CHANGES).any() or len(np.unique(ordered.person[known])) < FEWEST_TIMELINES:
        raise _TooFewError(f"No model of change was learned: that needs {FEWEST_CHANGES} or more of each kind.")
    vectors = teaching.vectors_of(project, base.scheme, posts := ordered.post.tolist(), job)
    features = change_model.context_features(ordered, np.array([vectors[post] for post in posts], np.float32))
    inputs, targets, groups = features[known], targets[known], ordered.person[known]

    def fit(rows: np.ndarray | slice) -> np.ndarray:
        return fitting.fit_weights(change_model.SCHEME, inputs[rows], targets[rows], groups[rows])

    def report(fold: int) -> None:
        job.report("Learning changes", fold, fitting.FOLDS, "fits")

    held_out = _marks(ordered.post[known], fitting.held_out_scores(fit, inputs, groups, report))
    return held_out, Learned(base.run, truth.run, _marks(ordered.post, linear(features, fit(slice(None)))))


def _marks(posts: np.ndarray, logits: np.ndarray) -> np.ndarray:
    return np.rec.fromarrays([posts, *(logits >= 0).T], dtype=stored_changes.MARKS)


def _scores(project: Project, truth: Results, given: Results, rows: np.ndarray) -> measures.Scores:
    scores = {"t3_rouge_l_recall": clpsych.summary_recall(project, given)}
    if not np.isnan(truth.answers[rows, mind.PRESENCES]).all():
        scores |= measures.state_scores(truth.answers[rows], given.answers[rows])
    if (marked := rows & ~np.isnan(truth.changes).all(axis=1)).any():
        scores |= measures.change_scores(truth.changes[marked], given.changes[marked], truth.person[marked])
    return dict(sorted(scores.items()))
