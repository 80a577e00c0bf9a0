"""Follow a project while jobs, here or in another process, add to it."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from deprisk_desktop.domain.posts import moment
from deprisk_desktop.domain.ratings import NOT_LABELLED, NOT_SELECTED, Run
from deprisk_desktop.domain.results import Results, Selection
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import encoding, planning
from deprisk_desktop.study.browsing import ResultsReader, measured_by
from deprisk_desktop.study.runs import companion_of, default_run, list_runs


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
    companion: Results | None  # every post, as the run beside this one on a person's page rated it


class Watcher:
    """For one thread."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._reader, self._beside = ResultsReader(project), ResultsReader(project)
        self._revision: int | None = None

    def changed(self) -> bool:
        return self._project.revision() != self._revision

    def snapshot(
        self, run_id: int | None, selection: Selection, question: str | None = None, paired: bool = False
    ) -> Snapshot:
        """Of the given run, or else the default one; measured by the question, if the run has it."""
        with self._project.reading() as db:
            self._revision = self._project.revision()
            runs = list_runs(self._project)
            shown = next((run for run in runs if run.id == run_id), None) or default_run(runs)
            results = self._reader.read(shown)
            companion = self._beside.read(other) if paired and (other := companion_of(runs, shown)) else None
            usual = [run for run in reversed(runs) if run.whole and run.recipe["rater"] == encoding.RATER]
            current = next((run for run in (shown, *usual) if run and planning.resumable(run)), None)
            selected = len(results)
            finished = shown and shown.recipe["rater"] == encoding.RATER and NOT_LABELLED not in results.not_rated
            if current is shown or (finished and not current):
                causes = results.not_rated[~results.rated]
                waiting = int(np.count_nonzero(causes == NOT_LABELLED))
                selected -= int(np.count_nonzero(causes == NOT_SELECTED))
            else:
                waiting = len(stored_runs.unrated_posts(db, current)) if current else len(results)
        times = results.time[~np.isnan(results.time)]
        days = (moment(times.min()).date(), moment(times.max()).date()) if len(times) else None
        results = measured_by(results, question if question in results.scheme.names else None)
        return Snapshot(
            runs, results.select(selection), results, len(results), days, current, selected, waiting, companion
        )
