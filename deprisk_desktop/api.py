"""DepRisk for notebooks and scripts. `docs/python.md` describes it; nothing else in the package is a promise."""

from collections.abc import Iterable, Mapping
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any, Self

from deprisk_desktop.analysis import validity
from deprisk_desktop.analysis.policies import FALSE_ALERTS, Policy
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Order, Scope
from deprisk_desktop.domain.participants import WINDOW_DAYS, PersonRule
from deprisk_desktop.domain.results import Results
from deprisk_desktop.importers.columns import Columns
from deprisk_desktop.reports import figures, tables
from deprisk_desktop.reports.agreement_charts import AgreementTables
from deprisk_desktop.reports.analyses import Design
from deprisk_desktop.reports.validity_chart import validity_chart
from deprisk_desktop.study import (
    agreeing,
    alerting,
    audit,
    browsing,
    choosing,
    correcting,
    evaluating,
    exporting,
    importing,
    labelling,
    participants,
    projects,
    reporting,
    runs,
    self_states,
)
from deprisk_desktop.study.exporting import Contents
from deprisk_desktop.study.projects import Project

__all__ = ["DepRiskError", "Figure", "Run", "Study"]

type Place = str | PathLike[str]
type Day = str | date | None


class Figure:
    """It draws itself in a notebook."""

    def __init__(self, project: Project, chart: figures.Chart) -> None:
        self._project = project
        self._chart, self.title, self.caption, self.rows = (
            chart,
            chart.title,
            chart.caption,
            tables.records(chart.table),
        )

    def save(self, path: Place) -> None:
        """As SVG, PDF or PNG, or its rows as CSV."""
        figures.save(self._chart, Path(path))
        audit.record(self._project, audit.EXPORT, "a figure", Path(path))

    def _repr_svg_(self) -> str:
        return figures.printed(self._chart, "svg", titled=True).decode()


class Run:
    """One run's ratings of some posts, as they stood when it was asked for."""

    def __init__(self, project: Project, results: Results, scope: Scope, rule: PersonRule) -> None:
        assert results.run
        self._project, self._results, self._scope, self._rule = project, results, scope, rule
        self.name, self.recipe = results.run.name, results.run.recipe

    def rows(
        self,
        per: str = "post",
        *,
        with_text: bool = False,
        source_ids: bool = False,
        unmasked: bool = False,
        window_days: int = WINDOW_DAYS,
    ) -> list[dict[str, object]]:
        """What `export` would write. `pandas.DataFrame` takes it as it is."""
        contents = Contents(per, with_text, source_ids, self._rule, window_days, unmasked)
        if with_text or source_ids:
            audit.record(self._project, audit.REVEAL, str(contents))
        columns, rows, _ = exporting.table_of(self._project, self._results, contents, Job())
        return [dict(zip(names, row, strict=True)) for names in [[column.name for column in columns]] for row in rows]

    def export(
        self,
        path: Place,
        per: str = "post",
        *,
        with_text: bool = False,
        source_ids: bool = False,
        unmasked: bool = False,
        window_days: int = WINDOW_DAYS,
    ) -> int:
        contents = Contents(per, with_text, source_ids, self._rule, window_days, unmasked)
        return exporting.export(self._project, self._results, Path(path), contents)

    def compare(
        self,
        analysis: str,
        *,
        by: str | None = None,
        unit: str = "posts",
        period: str = "month",
        split: Day = None,
        gold: str | None = None,
    ) -> Figure:
        design, truth = (
            Design(by, unit, self._rule, period, _day(split)),
            runs.find_run(self._project, gold) if gold else None,
        )
        return Figure(self._project, correcting.analyses(self._project, self._results, design, truth).chart(analysis))

    def validate(
        self, instrument: str | None = None, *, window_days: int = WINDOW_DAYS, cutoff: float | None = None
    ) -> Figure:
        return Figure(
            self._project,
            validity_chart(
                validity.validity(self._results, self._rule, instrument, window_days, cutoff), self._results
            ),
        )

    def evaluate(self, gold: str = "gold") -> dict[str, Any]:
        assert self._results.run
        truth = runs.find_run(self._project, gold)
        return evaluating.as_record(evaluating.evaluate(self._project, self._results.run, truth, self._scope))

    def alerts(self, policy: str = "sequential", false_alerts: float = FALSE_ALERTS) -> list[dict[str, object]]:
        """A row for each person, the highest risk first."""
        found = alerting.of_ratings(self._project, self._results, Job()).standing(Policy(policy, false_alerts))
        rows = zip(
            map(self._results.names.people.get, found.person),
            (n or None for n in found.round),
            found.score,
            strict=True,
        )
        return tables.records([("author", "alert_round", "score"), *rows])

    def report(
        self, path: Place, *, by: str | None = None, unit: str = "posts", period: str = "month", split: Day = None,
        author: str | None = None, with_text: bool = False,
    ) -> None:  # fmt: skip
        if author is None:
            design = Design(by, unit, self._rule, period, _day(split))
            reporting.report_study(self._project, self._results, Path(path), self._scope, design, Job())
        else:
            person = self_states.person_called(self._project, author)
            reporting.report_person(self._project, self._results, person, Path(path), self._scope, with_text, Job())


class Study:
    """An open project."""

    def __init__(self, path: Place, passphrase: str) -> None:
        self._project = projects.open_project(Path(path), passphrase)

    @classmethod
    def create(cls, path: Place, passphrase: str) -> Self:
        projects.create_project(Path(path), passphrase).close()
        return cls(path, passphrase)

    def close(self) -> None:
        self._project.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def import_posts(
        self, *paths: Place, columns: Mapping[str, str] | None = None, labels: Mapping[str, str] | None = None,
        dataset: str | None = None, communities: Iterable[str] = (), first_day: Day = None, last_day: Day = None,
        roster_only: bool = False, person: str | None = None, date_order: Any = None,
    ) -> list[str]:  # fmt: skip
        """Returns what happened, in sentences."""
        options = importing.ImportOptions(
            Columns(**columns or {}), date_order, dataset=dataset, labels=labels, first_day=_day(first_day),
            last_day=_day(last_day), roster_only=roster_only, person=person,
            communities=(communities,) if isinstance(communities, str) else tuple(communities),
        )  # fmt: skip
        report = importing.import_files(self._project, list(map(Path, paths)), options)
        return [*report.lines(), *report.passed_over]

    def undo_import(self, number: int | None = None) -> int:
        """Returns the number of posts that went."""
        return importing.undo(self._project, number).posts

    def import_roster(self, path: Place, date_order: Any = None) -> list[str]:
        return participants.set_roster(self._project, Path(path), date_order).lines()

    def import_scores(self, path: Place, date_order: Any = None) -> list[str]:
        return participants.import_scores(self._project, Path(path), date_order).lines()

    def label(
        self,
        scheme: str | None = None,
        model: str = "starter",
        *,
        name: str | None = None,
        sample: int | None = None,
        seed: int = 0,
    ) -> Run:
        return self.run(
            labelling.label(self._project, Order(scheme, model, name, Scope(sample=sample), seed=seed)).run.name
        )

    def agree(
        self,
        *names: str,
        table: str = "overall",
        question: str | None = None,
        by: str | None = None,
        weights: str = "quadratic",
    ) -> Figure:
        raters = agreeing.raters(
            self._project, [runs.find_run(self._project, name) for name in names], question, Scope()
        )
        return Figure(self._project, AgreementTables(raters, by, weights).chart(table))

    def ensemble(self, *names: str, rule: str = "vote", name: str | None = None) -> Run:
        return self.run(
            agreeing.ensemble(self._project, [runs.find_run(self._project, each) for each in names], rule, name).name
        )

    def runs(self) -> list[str]:
        return [run.name for run in runs.list_runs(self._project)]

    def run(
        self, name: str | None = None, *, question: str | None = None, dataset: str | None = None,
        community: str | None = None, first_day: Day = None, last_day: Day = None, where: str | None = None,
        person_score: str = "mean", min_posts: int = 1,
    ) -> Run:  # fmt: skip
        first, last = (day and day.isoformat() for day in map(_day, (first_day, last_day)))
        scope = Scope(dataset, community, first or None, last or None, where=where)
        results = browsing.measured_by(
            browsing.read_results(self._project, runs.find_run(self._project, name)), question
        )
        return Run(self._project, choosing.filtered(results, scope), scope, PersonRule(person_score, min_posts))


def _day(day: Day) -> date | None:
    try:
        return date.fromisoformat(str(day)[:10]) if day else None
    except ValueError:
        raise DepRiskError("Write a day like 2024-03-31.") from None
