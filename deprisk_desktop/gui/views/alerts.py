"""People ranked by risk, each with their curve and the posts behind their alert; and the policies compared."""

import functools
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFileDialog, QLineEdit, QSplitter, QStackedWidget, QTabBar, QWidget

from deprisk_desktop.analysis.alerts import Replay, Standing
from deprisk_desktop.analysis.policies import FALSE_ALERTS, POLICIES, SEQUENTIAL, Policy
from deprisk_desktop.domain.errors import explain
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.posts import iso_day
from deprisk_desktop.domain.results import Results
from deprisk_desktop.gui.dialogs.consent import ask
from deprisk_desktop.gui.job_bar import JobBar
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.array_table import ArrayTable, Column
from deprisk_desktop.gui.widgets.basics import (
    STRETCH,
    TextTable,
    button,
    choose,
    column,
    combo,
    frame,
    having,
    label,
    offer,
    row,
    show_error,
    tell,
)
from deprisk_desktop.gui.widgets.chart_card import ChartCard
from deprisk_desktop.gui.widgets.empty_state import OrEmpty
from deprisk_desktop.gui.widgets.figure_page import FigurePage
from deprisk_desktop.reports import alert_charts
from deprisk_desktop.reports.figures import Chart
from deprisk_desktop.study import alerting, browsing, scoring, shelf
from deprisk_desktop.study.alerting import FollowUp
from deprisk_desktop.study.planning import UnfitModelError
from deprisk_desktop.study.projects import Project
from deprisk_desktop.study.scoring import Scorer

CHARTS = {
    "Policies": alert_charts.policies_chart,
    "Earliness and false alerts": alert_charts.trade_off_chart,
    "Ranking": alert_charts.ranking_chart,
}


class Listed(NamedTuple):
    replay: Replay
    policy: Policy
    standing: Standing
    decided: dict[int, list[FollowUp]]
    status: np.ndarray  # a place among STATUSES


STATUSES = ("", "Decided", "To look at", "● New")
COLUMNS = (
    Column(
        "Person",
        0,
        lambda t, n: t.replay.scores.rounds.posts.names.people[t.standing.person[n]],
        lambda t: t.standing.person,
    ),
    Column(
        "Score", 66, lambda t, n: f"{t.standing.score[n]:.2f}".replace("nan", "–"), lambda t: -np.arange(len(t.status))
    ),
    Column(
        "Round",
        66,
        lambda t, n: str(t.standing.round[n] or ""),
        lambda t: np.where(t.standing.round, t.standing.round, np.nan),
    ),
    Column("Date", 96, lambda t, n: iso_day(t.standing.time[n]), lambda t: t.standing.time),
    Column("Alert", 88, lambda t, n: STATUSES[t.status[n]], lambda t: t.status),
)


class AlertsView(QWidget):
    post_chosen = Signal(int, int)  # the person, and the post

    def __init__(self, project: Project, reading: Lane, drawing: Lane, jobs: JobBar) -> None:
        super().__init__()
        self._project, self._reading, self._jobs = project, reading, jobs
        self.whole: Results | None = None  # before any filter
        self.listed: Listed | None = None
        self._shown: Results | None = None
        self._replay: Replay | None = None
        self._scorers, self._behind, self._person, self._edition = [Scorer()], list[int](), 0, -1
        self.scorer, self.policy = combo("Scorer", self._score, 24), combo("Policy", self._list, 11)
        offer(self.policy, [(name, name) for name in POLICIES])
        self.rate = QDoubleSpinBox(
            decimals=1, minimum=0.1, maximum=50, singleStep=0.5, value=100 * FALSE_ALERTS, suffix="%"
        )
        self.rate.setAccessibleName("The false-alert rate that you accept")
        self.rate.valueChanged.connect(self._list)
        self._setting = frame(row(label("accepting", "muted"), self.rate, label("false alerts", "muted")), "page")
        files = button("Import truth…", self._import_truth), button("Decision files…", self._write_decisions)
        self.summary, self.table = (
            label(role="heading", wrap=True),
            ArrayTable("People", COLUMNS, 4, Qt.SortOrder.DescendingOrder),
        )
        self.table.sort_changed.connect(self._list)
        self.table.row_chosen.connect(self._prepare_person)

        self.card, self.posts, self.record = (
            ChartCard(drawing),
            TextTable("The posts that weigh most"),
            label(role="muted", wrap=True),
        )
        self.card.canvas.setMinimumHeight(110)  # this page does not scroll
        self.card.canvas.chosen.connect(lambda post: self.post_chosen.emit(self._person, post))
        self.posts.activated.connect(lambda index: self.post_chosen.emit(self._person, self._behind[index.row()]))
        self.decision = having(
            QLineEdit(placeholderText="What was decided about this person"), accessibleName="What was decided"
        )
        self.decision.returnPressed.connect(self._decide)
        person = column(
            self.card,
            frame(column(self.posts, margin=4)),
            self.record,
            row(self.decision, button("Record", self._decide)),
            grow=self.card,
        )
        self.tabs, self._pages = having(QTabBar(expanding=False), accessibleName="Figures"), QStackedWidget()
        for title in ("This person", *CHARTS):
            self.tabs.addTab(title)
        self.tabs.currentChanged.connect(self._show_chart)
        split = QSplitter(handleWidth=12, childrenCollapsible=False)
        split.addWidget(frame(column(self.table, margin=6)))
        split.addWidget(frame(column(self.tabs, self._pages, spacing=0), "page"))
        split.setSizes([470, 680])
        self.body = OrEmpty(frame(column(self.summary, split, grow=split), "page"))
        self.setLayout(
            column(row(self.scorer, self.policy, self._setting, STRETCH, *files), self.body, margin=16, grow=self.body)
        )
        self.page = FigurePage(reading, drawing)
        for page in (frame(person, "page"), self.page):  # last, since Qt restyles a widget at each new ancestor
            self._pages.addWidget(page)

    def show_results(self, results: Results) -> None:
        self._shown = results
        self._reading.request(
            self.scorer, lambda: (shelf.usable_names()[0], self._project.setting("generation")), self._offer
        )

    def _offer(self, found: tuple[list[str], int]) -> None:
        by_model = [Scorer(name, model) for model in found[0] for name in (scoring.ZERO_SHOT, scoring.SUMMARISE)]
        self._scorers = [Scorer(), Scorer(scoring.TRAINED), *by_model]
        offer(self.scorer, [(each.title, each.title) for each in self._scorers])
        before, self._edition = self._edition, found[1]
        if before != self._edition:  # a slow scorer's replay lasts until the posts change
            choose(self.scorer, None)
        self._list() if self.scorer.currentIndex() else self._score()

    def _score(self, allow_unfit: bool = False) -> None:
        scorer, whole = replace(self._scorers[self.scorer.currentIndex()], allow_unfit=allow_unfit), self.whole
        if whole is None:
            return

        def work(job: Job) -> Replay:
            return alerting.replayed(self._project, whole, scorer, job)

        def keep(replay: Replay) -> None:
            self._replay = replay
            self._list()

        def refused(error: BaseException) -> None:
            self.body.show_empty("No alerts to show", explain(error))
            if isinstance(error, UnfitModelError):
                ask(self, "This model is unfit", error.reason, "Score anyway", lambda: self._score(True), safe=False)

        if scorer.name == scoring.RATINGS:
            self._reading.request(self, lambda: work(Job()), keep, refused)
        elif self._jobs.free():
            self._replay = None
            self.body.show_empty(
                "Not scored yet", "The bar below shows how far it is. If you pause, choose the scorer again to go on."
            )
            self._jobs.start("Scoring", work, keep, otherwise=refused, stop_text="Pause")

    def _list(self) -> None:
        policy, sort = Policy(self.policy.currentData(), self.rate.value() / 100), self.table.sorter()
        self._setting.setEnabled(policy.name == SEQUENTIAL)
        self.policy.setToolTip(POLICIES[policy.name])
        if (whole := self._replay) is None or (shown := self._shown) is None:
            return

        def find() -> tuple[Listed, np.ndarray, str]:
            replay, decided = alerting.narrowed(whole, shown), alerting.follow_ups(self._project)
            standing = replay.standing(policy)
            status = np.where(np.isin(standing.person, list(decided)), 1, np.where(standing.round, 2 + standing.new, 0))
            return (
                (listed := Listed(replay, policy, standing, decided, status)),
                sort(listed),
                alert_charts.summary(replay, policy) + f" {replay.scorer}." * bool(replay.scores.bar),
            )

        self._reading.request(self.table, find, self._show)

    def _show(self, found: tuple[Listed, np.ndarray, str]) -> None:
        self.listed, order, summary = found
        new = int((self.listed.status == len(STATUSES) - 1).sum())
        self.summary.setText(summary + f" New since the last import: {new:,}." * bool(new))
        self.table.show_rows(self.listed, order, self.listed.standing.person)
        self.body.show_content()
        self._show_chart()

    def _show_chart(self) -> None:
        self._pages.setCurrentIndex(bool(number := self.tabs.currentIndex()))
        if (listed := self.listed) and number:
            make = list(CHARTS.values())[number - 1]
            self.page.work_out(lambda: make(listed.replay, listed.policy), "This cannot be measured")

    def _prepare_person(self, number: int) -> None:
        assert self.listed
        replay, policy, standing, decided, _ = self.listed
        own, place, rounds = int(standing.row[number]), int(standing.place[number]), replay.scores.rounds
        if self._person != (person := int(standing.person[number])):
            self.decision.clear()
        self._person, places = person, replay.scores.behind(own, place)
        said = [f"{each.created[:10]}, {each.by}: {each.decision[:300]}" for each in decided.get(person, ())]
        self.record.setText("\n".join(said[-3:]) or alert_charts.HUMAN_LOOK)

        def find() -> tuple[Chart, list[list[str]]]:
            rows = [
                [
                    str(rounds.round[n]),
                    iso_day(rounds.posts.time[n]),
                    browsing.opening(self._project, int(rounds.posts.post[n])),
                ]
                for n in places
            ]
            return alert_charts.curve_chart(replay, policy, own, place), rows

        def show(found: tuple[Chart, list[list[str]]]) -> None:
            self._behind = rounds.posts.post[places].tolist()
            self.card.show_chart(found[0])
            self.posts.fill(
                ("Round", "Date", "The posts that raised it" if place >= 0 else "The posts that weigh most"), found[1]
            )

        self._reading.request(self.card, find, show)

    def _decide(self) -> None:
        def done(_: None) -> None:
            self.decision.clear()
            self._list()

        work = functools.partial(alerting.decide, self._project, self._person, self.decision.text())
        self._reading.request(work, work, done, lambda error: show_error(self, error))

    def _import_truth(self) -> None:
        if self._jobs.free() and (name := QFileDialog.getOpenFileName(self, "Subjects, each followed by 0 or 1")[0]):
            self._jobs.start(
                "Importing", lambda _: alerting.import_truth(self._project, Path(name)), lambda words: tell(self, words)
            )

    def _write_decisions(self) -> None:
        def work(folder: str, job: Job) -> str:
            assert listed
            rounds = alerting.write_decisions(self._project, listed.replay, listed.policy, Path(folder), True, job)
            return f"Wrote {rounds:,} rounds to {folder}."

        def start() -> None:
            if folder := QFileDialog.getExistingDirectory(self, "Where to write the decision files"):
                self._jobs.start("Writing", functools.partial(work, folder), lambda words: tell(self, words))

        if (listed := self.listed) and self._jobs.free():
            ask(
                self,
                "Decision files",
                "eRisk’s files give each subject’s source name, unencrypted.",
                "Write them…",
                start,
            )
