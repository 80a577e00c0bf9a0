"""Raters side by side: their agreement, their disagreements, their scores against gold, and ways of summarising."""

import functools

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QWidget

from deprisk_desktop.analysis.units import groupings
from deprisk_desktop.domain.errors import DepRiskError, explain
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import (
    STRETCH,
    TextTable,
    button,
    column,
    combo,
    frame,
    having,
    label,
    offer,
    row,
)
from deprisk_desktop.gui.widgets.empty_state import OrEmpty
from deprisk_desktop.gui.widgets.figure_page import FigurePage
from deprisk_desktop.reports import agreement_charts, evaluation_charts, summary_charts
from deprisk_desktop.reports.figures import Chart
from deprisk_desktop.study import agreeing, evaluating, judging
from deprisk_desktop.study.projects import Project
from deprisk_desktop.study.runs import golds_first

DISPUTES = "disputes/"
TABLES = [
    *((title, f"agreement/{name}") for name, title in agreement_charts.TITLES.items()),
    ("Disagreements", DISPUTES),
    *((title, f"gold/{name}") for name, title in evaluation_charts.TITLES.items()),
    *((title, f"summaries/{name}") for name, title in summary_charts.TITLES.items()),
]
MOST_LISTED = 500
TROUBLE = "Nothing to compare yet"


class CompareView(QWidget):
    study_chosen, written_chosen = Signal(), Signal()
    ensemble_chosen = Signal(object)  # the Runs
    settle_chosen = Signal(object, object)  # the Runs, and the posts

    def __init__(self, project: Project, reading: Lane, drawing: Lane) -> None:
        super().__init__()
        self._project, self._reading = project, reading
        self._results: Results | None = None
        self.runs, self.scope, self._offered, self._waiting = (
            list[Run](),
            Scope(),
            list[Run](),
            list[tuple[int, bool]](),
        )
        self.ticks: dict[int, bool] = {}  # by run, where the user has chosen
        self.raters = having(
            QListWidget(), accessibleName="The runs to compare", textElideMode=Qt.TextElideMode.ElideMiddle
        )
        self.raters.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.raters.itemChanged.connect(self._tick)
        self.table, self.by = combo("Table", self._update, 22), combo("Conditions", self._update, 13)
        self.weights, self.gold = combo("Weights", self._update, 15), combo("Gold", self._update, 18)
        offer(self.table, TABLES)
        offer(self.weights, [("Quadratic weights", "quadratic"), ("Linear weights", "linear")])
        self._written = button("Import people’s summaries…", self.written_chosen.emit)
        self.page, self.disputes, self._count = (
            FigurePage(reading, drawing),
            TextTable("Disagreements"),
            label(role="muted"),
        )
        self.disputes.activated.connect(lambda index: self._settle(index.row()))
        settle = row(button("Settle them…", lambda: self._settle(None), "primary"), self._count, STRETCH)
        self._disputes, self._pages = OrEmpty(frame(column(self.disputes, settle, margin=10))), QStackedWidget()
        self._pages.addWidget(self.page)
        self._pages.addWidget(self._disputes)
        ensemble = button("Make an ensemble…", lambda: self.ensemble_chosen.emit(self.chosen()))
        side = frame(
            column(
                label("Raters", "heading"),
                self.raters,
                ensemble,
                button("Agreement study…", self.study_chosen.emit),
                margin=10,
            )
        )
        side.setFixedWidth(200)
        main = column(
            row(self.table, self.by, self.weights, self.gold, self._written, STRETCH), self._pages, spacing=12
        )
        for occasional in (self.gold, self._written):
            occasional.hide()
        self.setLayout(row(side, main, margin=16, spacing=12, grow=main))

    def chosen(self) -> list[Run]:
        return [run for run in self._offered if self.ticks.get(run.id, not run.members)]

    def show_results(self, results: Results) -> None:
        self._results = results
        if (alike := [run for run in self.runs if run.scheme.asks_the_same_as(results.scheme)]) != self._offered:
            self._offered = alike
            with QSignalBlocker(self.raters):
                self.raters.clear()
                for run in alike:
                    state = Qt.CheckState.Checked if run in self.chosen() else Qt.CheckState.Unchecked
                    QListWidgetItem(run.title, self.raters).setCheckState(state)
        offer(self.gold, [(f"Against {run.title}", run.id) for run in golds_first(alike)])
        offer(self.by, [(f"By {name}", name) for name in groupings(results)])
        self._update()

    def _tick(self, item: QListWidgetItem) -> None:
        self.ticks[self._offered[self.raters.row(item)].id] = item.checkState() == Qt.CheckState.Checked
        self._update()

    def _update(self) -> None:
        if (results := self._results) is None:
            return
        (part, _, name), runs, scope = self.table.currentData().partition("/"), self.chosen(), self.scope
        gold = next((run for run in self._offered if run.id == self.gold.currentData()), None)
        by, weights = self.by.currentData(), self.weights.currentData()
        raters = functools.partial(agreeing.raters, self._project, runs, results.question, scope)
        for widget, shown in (
            (self.by, "agreement"),
            (self.weights, "agreement"),
            (self.gold, "gold"),
            (self._written, "summaries"),
        ):
            widget.setVisible(part == shown)
        self._pages.setCurrentIndex(part == "disputes")

        def chart() -> Chart:
            if part == "agreement":
                return agreement_charts.AgreementTables(raters(), by, weights).chart(name)
            if part == "summaries":
                if name not in (charts := judging.charts(self._project, Job())):
                    raise DepRiskError("That needs ratings (in Review), or two methods’ summaries of the same people.")
                return charts[name]
            if not gold or not (
                scored := sorted(
                    (run for run in runs if run != gold and run.id not in gold.members),
                    key=lambda run: run != results.run,
                )
            ):
                raise DepRiskError("This needs two runs of one codebook. Code a sample in Review, or import labels.")
            found = [evaluating.evaluate(self._project, run, gold, scope) for run in scored]
            return evaluation_charts.evaluation_chart(name, found, results.measure)

        def disputes() -> tuple[list[list[str]], np.ndarray, np.ndarray]:
            rows = (found := raters()).disputed
            table = agreeing.side_by_side(self._project, found, rows[:MOST_LISTED], with_text=True)
            return table, found.results.post[rows], agreeing.settled(self._project, runs, found.results)[rows]

        if part == "disputes":
            self._reading.request(
                self, disputes, self._show_disputes, lambda e: self._disputes.show_empty(TROUBLE, explain(e))
            )
        else:
            self.page.work_out(chart, TROUBLE)

    def _show_disputes(self, found: tuple[list[list[str]], np.ndarray, np.ndarray]) -> None:
        (headings, *rows), posts, settled = found
        self._waiting = list(zip(posts.tolist(), settled.tolist(), strict=True))
        self.disputes.fill(
            ["Settled", *headings], [["✓" * int(settled[n]), *cells] for n, cells in enumerate(rows)], 220
        )
        self._count.setText(
            f"They differ on {len(posts):,} posts, the widest gap first; {settled.sum():,} are settled."
        )
        self._disputes.show_content() if rows else self._disputes.show_empty(
            "They agree", "No post has differing answers."
        )

    def _settle(self, place: int | None) -> None:
        waiting = [post for post, settled in self._waiting if not settled]
        self.settle_chosen.emit(self.chosen(), waiting if place is None else [self._waiting[place][0]])
