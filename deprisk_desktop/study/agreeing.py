"""Set raters side by side: their agreement, the posts on which they differ, and their ensembles."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from deprisk_desktop.analysis.raters import Raters
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.posts import post_name
from deprisk_desktop.domain.ratings import ENSEMBLE, Rating, Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.samples import checked_name
from deprisk_desktop.domain.wording import shortened
from deprisk_desktop.raters.ensemble import RULES, VOTE
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store import samples as stored_samples
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import choosing
from deprisk_desktop.study.browsing import ResultsReader, measured_by, opening
from deprisk_desktop.study.runs import list_runs, unused_name


def comparable(runs: Sequence[Run], shown: Run) -> list[Run]:
    """An ensemble would agree with its own members, so it is no independent rater."""
    return [run for run in runs if run.scheme.asks_the_same_as(shown.scheme) and not run.members]


def raters(project: Project, runs: Sequence[Run], question: str | None, scope: Scope) -> Raters:
    """Of one run, they are its trials."""
    _require_alike(runs)
    if len(runs) == 1 and runs[0].trials < 2:
        raise DepRiskError(f'"{runs[0].name}" has one trial. Choose two or more runs, or one with several trials.')
    reader, trials = ResultsReader(project), {}
    with project.reading() as db:
        read = [choosing.filtered(reader.read(run), scope) for run in runs]
        first = measured_by(read[0], question)
        kept = np.sum([each.answered for each in read], axis=0) > 1
        kept |= np.any([each.answered & (run.trials > 1) for run, each in zip(runs, read, strict=True)], axis=0)
        first = first.take(kept)
        for run in (run for run in runs if run.trials > 1):
            trials[run.title] = stored_runs.trials_of(db, run, first.post.tolist()).swapaxes(0, 1)
    if not kept.any():
        raise DepRiskError("No post is rated by two of those runs. Label or code the same posts with each.")
    if len(runs) == 1:
        names, answers = [f"Trial {n + 1}" for n in range(runs[0].trials)], trials[runs[0].title]
    else:
        names, answers = [run.title for run in runs], np.array([each.answers[kept] for each in read])
    return Raters(replace(first, run=next((run for run in runs if run.unfit), runs[0])), names, answers, trials)


def side_by_side(project: Project, found: Raters, rows: np.ndarray, with_text: bool) -> list[list[str]]:
    """A table with its header: each rater's answers to the questions on which they differ."""
    scheme, table = found.results.scheme, [["Post", *found.names, *["Text"] * with_text]]
    for post, answers in zip(found.results.post[rows].tolist(), found.answers[:, rows].swapaxes(0, 1), strict=True):
        differing = np.where(np.fmax.reduce(answers) > np.fmin.reduce(answers), answers, np.nan)
        said = ["" if np.isnan(own).all() else Rating(own).say(scheme).replace("no to all", "no") for own in differing]
        table.append([post_name(post), *said, *([shortened(opening(project, post), 120)] if with_text else [])])
    return table


def ensemble(project: Project, runs: Sequence[Run], rule: str = VOTE, name: str | None = None) -> Run:
    """The one of these runs and this rule, made if need be. It follows its members as they grow."""
    _require_alike(runs)
    if len(runs) < 2 or rule not in RULES:
        raise DepRiskError(f"An ensemble needs two or more runs, and a rule: {', '.join(RULES)}.")
    recipe: dict[str, object] = {"rater": ENSEMBLE, "rule": rule, "members": sorted(run.id for run in runs)}
    recipe |= {"of": sorted(run.name for run in runs), "by_model": all(run.by_model for run in runs)}
    recipe |= {"unfit": any(run.unfit for run in runs), "coded": any(run.coded for run in runs)}
    recipe |= {} if all(run.whole for run in runs) else {"selection": {}}
    with project.brief_transaction() as db:
        known = stored_runs.all_runs(db)
        if found := next((run for run in known if run.recipe == recipe and name in (None, run.name)), None):
            return found
        taken = [run.name for run in known]
        if (name := checked_name(name or unused_name(f"{runs[0].scheme.name}-{rule}", taken), "A run")) in taken:
            raise DepRiskError(f'There is a run called "{name}" already. Choose another name.')
        return stored_runs.add_run(db, name, runs[0].scheme, recipe)


def settled(project: Project, runs: Sequence[Run], results: Results) -> np.ndarray:
    """Whether a person has settled each of these posts between these runs."""
    members = sorted(run.id for run in runs)
    with project.reading() as db:
        posts = [n.post for run in list_runs(project) if run.members == members for n in stored_samples.notes(db, run)]
    return np.isin(results.post, posts)


def _require_alike(runs: Sequence[Run]) -> None:
    if not runs or len({run.id for run in runs}) < len(runs):
        raise DepRiskError("Choose the runs to compare, each once.")
    for run in runs[1:]:
        if not run.scheme.asks_the_same_as(runs[0].scheme):
            raise DepRiskError(
                f'"{runs[0].name}" and "{run.name}" answer different questions. Choose runs of one scheme.'
            )
