"""Compare communities, or any other groups."""

from datetime import date

import numpy as np
from PySide6.QtCore import QDate, QSignalBlocker
from PySide6.QtWidgets import QDateEdit, QWidget

from deprisk_desktop.analysis.periods import PERIODS
from deprisk_desktop.analysis.units import PEOPLE, UNITS, groupings
from deprisk_desktop.domain.posts import moment
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import (
    STRETCH,
    choose,
    column,
    combo,
    frame,
    having,
    label,
    number_box,
    offer,
    row,
)
from deprisk_desktop.gui.widgets.figure_page import FigurePage
from deprisk_desktop.gui.widgets.rule_box import RuleBox, SharedRule
from deprisk_desktop.reports.analyses import TITLES, Design
from deprisk_desktop.study import correcting
from deprisk_desktop.study.projects import Project


class CommunitiesView(QWidget):
    def __init__(self, project: Project, reading: Lane, drawing: Lane, rule: SharedRule) -> None:
        super().__init__()
        self._results: Results | None = None
        self._project, self._rule, self._split_chosen = project, rule, False
        self.analysis, self.by = combo("Analysis", self._update, 16), combo("Group by", self._update, 11)
        self.unit, self.period = combo("Unit", self._update, 6), combo("Period", self._update, 6)
        offer(self.analysis, [(title, name) for name, title in TITLES.items()])
        for box, names in ((self.unit, UNITS), (self.period, PERIODS)):
            offer(box, [(name.capitalize(), name) for name in names])
        choose(self.period, Design().period)
        self.split = having(
            QDateEdit(), calendarPopup=True, displayFormat="yyyy-MM-dd", keyboardTracking=False, accessibleName="Day"
        )
        self.split.dateChanged.connect(self._choose_split)
        self.person_rule, self.page = RuleBox(rule), FigurePage(reading, drawing)
        self.runs: list[Run] = []
        self.gold, self.wanted = combo("Corrected by", self._update, 20), number_box("The wanted width", 1, 100, 10)
        self.wanted.valueChanged.connect(self._update)
        self._correction = frame(
            row(self.gold, label("aiming at a width of", "muted"), self.wanted, label("points", "muted")), "page"
        )
        self._counting = frame(row(label("counting", "muted"), self.unit, self.person_rule), "page")
        what = self.analysis, self.period, self.split, label("by", "muted"), self.by
        controls = row(*what, self._counting, self._correction, STRETCH)
        for occasional in (self.period, self.split, self.person_rule, self._correction):
            occasional.hide()
        self.setLayout(column(controls, self.page, margin=16, spacing=12, grow=self.page))

    def design(self) -> Design:
        """It has a day to split at only once that analysis has been looked at."""
        split = date(*self.split.date().getDate()) if self._split_chosen else None
        return Design(
            self.by.currentData(),
            self.unit.currentData(),
            self._rule.rule,
            self.period.currentData(),
            split,
            self.wanted.value() / 100,
        )

    def show_results(self, results: Results) -> None:
        self._results = results
        offer(self.by, [(name, name) for name in groupings(results)])
        others = (run for run in self.runs if run != results.run and run.scheme.asks_the_same_as(results.scheme))
        offer(self.gold, [("With the coders’ samples", None), *((f"With {run.title}", run.id) for run in others)])
        self._update()

    def _choose_split(self) -> None:
        self._split_chosen = True
        self._update()

    def _update(self) -> None:
        if (results := self._results) is None:
            return
        name = self.analysis.currentData()
        if name == "before-after" and not self._split_chosen and not np.isnan(results.time).all():
            with QSignalBlocker(self.split):
                self.split.setDate(QDate(moment((np.nanmin(results.time) + np.nanmax(results.time)) / 2).date()))
            self._split_chosen = True
        gold = next((run for run in self.runs if run.id == self.gold.currentData()), None)
        self._correction.setVisible(name == "corrected")
        self._counting.setVisible(name != "corrected")
        self.period.setVisible(name == "trend")
        self.split.setVisible(name == "before-after")
        self.person_rule.setVisible((design := self.design()).unit == PEOPLE)
        self.page.work_out(
            lambda: correcting.analyses(self._project, results, design, gold).chart(name),
            "This comparison cannot be made",
        )
