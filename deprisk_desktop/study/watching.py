"""Follow a project while jobs, here or in another process, add to it."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from deprisk_desktop.domain.posts import moment
from deprisk_desktop.domain.ratings import NOT_LABELLED, NOT_SELECTED, Run
from deprisk_desktop.domain.results import Results, Selection
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import encoding, planning
from deprisk_desktop.study.browsing import ResultsReader, measured_by
from deprisk_desktop.study.runs import default_run, list_runs


@dataclass(frozen=True)
class Snapshot:
    runs: list[Run]
    results: Results  # after the selection; the rest describe the whole project
    whole: Results
    posts: int
    days: tuple[date, date] | None
    unfinished: Run | None  # the run that labelling would add to; None would start one
    selected: int  # posts that it is of
    waiting: int  # posts that labelling would read


class Watcher:
    """For one thread."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._reader, self._backlog = ResultsReader(project), dict[int | None, tuple[Run | None, int, int]]()
        self._revision: int | None = None

    def changed(self) -> bool:
        return self._project.revision() != self._revision

    def snapshot(self, run_id: int | None, selection: Selection, question: str | None = None) -> Snapshot:
        """Of the given run, or else the default one; measured by the question, if the run has it."""
        with self._project.reading() as db:
            if self.changed():
                self._revision, self._backlog = self._project.revision(), {}
            runs = list_runs(self._project)
            shown = next((run for run in runs if run.id == run_id), None) or default_run(runs)
            results = self._reader.read(shown)
            if (key := shown.id if shown else None) not in self._backlog:
                self._backlog[key] = _backlog(db, runs, results)
        first, last = (each.reduce(results.time, initial=np.nan) for each in (np.fmin, np.fmax))
        days = None if np.isnan(first) else (moment(first).date(), moment(last).date())
        results = measured_by(results, question if question in results.scheme.names else None)
        return Snapshot(runs, results.select(selection), results, len(results), days, *self._backlog[key])


def _backlog(db: Any, runs: list[Run], shown: Results) -> tuple[Run | None, int, int]:
    """The run that labelling would add to, the posts that it is of, and those that wait."""
    usual = [run for run in reversed(runs) if run.whole and run.recipe["rater"] == encoding.RATER]
    current = next((run for run in (shown.run, *usual) if run and planning.resumable(run)), None)
    causes = shown.causes()
    finished = shown.run in usual and NOT_LABELLED not in causes  # perhaps by an earlier version
    if current == shown.run or (finished and not current):
        return current, len(shown) - causes.get(NOT_SELECTED, 0), causes.get(NOT_LABELLED, 0)
    return current, len(shown), len(stored_runs.unrated_posts(db, current)) if current else len(shown)
