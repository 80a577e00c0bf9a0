"""The roster, questionnaire scores, and whether the posts follow those."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from deprisk_desktop.analysis import validity
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.participants import WINDOW_DAYS, instrument_facts
from deprisk_desktop.domain.results import Results
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import (
    STRETCH,
    button,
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
from deprisk_desktop.reports.figures import Chart
from deprisk_desktop.reports.validity_chart import validity_chart
from deprisk_desktop.study import participants
from deprisk_desktop.study.projects import Project

ADVICE = (
    "Import a table of dated scores, such as the PHQ-9, to see whether the posts follow them. It needs a column of "
    "study ids or authors, and may be long (a row for each score) or wide (phq9_t1, date_t1, phq9_t2 and so on)."
)
NO_ROSTER = "A roster gives each participant’s study id, their accounts, and any consent dates and groups."


class ParticipantsView(QWidget):
    roster_chosen, scores_chosen = Signal(), Signal()
    removal_chosen = Signal(str)  # of this instrument's scores or, if it is empty, of the roster

    def __init__(self, project: Project, reading: Lane, drawing: Lane, rule: SharedRule) -> None:
        super().__init__()
        self._project, self._reading, self._rule = project, reading, rule
        self._results: Results | None = None
        self.roster = label(NO_ROSTER, "muted", wrap=True)
        self._remove_roster = button("Remove", lambda: self.removal_chosen.emit(""), "link")
        imports = button("Import a roster…", self.roster_chosen.emit), button("Import scores…", self.scores_chosen.emit)
        self.instrument, self.days = (
            combo("Questionnaire", self._choose_instrument),
            number_box("Days before", 1, 3650, WINDOW_DAYS),
        )
        self.cutoff = having(
            QDoubleSpinBox(decimals=1, maximum=9999), specialValueText="none", accessibleName="Cut-off"
        )
        for box in (self.days, self.cutoff):
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self._update)
        remove = button("Remove", lambda: self.removal_chosen.emit(self.instrument.currentData()), "link")
        window = (
            label("against the", "muted"),
            RuleBox(rule),
            label("in the", "muted"),
            self.days,
            label("days before", "muted"),
        )
        self._controls = frame(
            row(self.instrument, label("cut-off", "muted"), self.cutoff, *window, STRETCH, remove), "page"
        )
        self.page = FigurePage(reading, drawing)
        top = row(self.roster, self._remove_roster, *imports, grow=self.roster)
        self.setLayout(column(top, self._controls, self.page, margin=16, spacing=12, grow=self.page))

    def show_results(self, results: Results) -> None:
        self._results, before = results, self.instrument.currentData()
        offer(self.instrument, [(name, name) for name in validity.instruments(results)])
        self._controls.setVisible(self.instrument.count() > 0)
        self._reading.request(self, lambda: participants.roster(self._project), self._show_roster)
        self._update() if self.instrument.currentData() == before else self._choose_instrument()

    def _show_roster(self, roster: participants.Roster) -> None:
        self.roster.setText(" ".join(roster.lines()) if roster.participants else NO_ROSTER)
        self._remove_roster.setVisible(roster.participants > 0)

    def _choose_instrument(self) -> None:
        self.cutoff.setValue((instrument_facts(self.instrument.currentData() or "") or (0, 0))[1])
        self._update()

    def _update(self) -> None:
        results, settings = (
            self._results,
            (self._rule.rule, self.instrument.currentData(), self.days.value(), self.cutoff.value() or None),
        )

        def chart() -> Chart:
            if results is None or not settings[1]:
                raise DepRiskError(ADVICE)
            if not results.rated.any():
                raise DepRiskError("The scores are here, but none of these posts is rated yet. Label them first.")
            return validity_chart(validity.validity(results, *settings), results)

        self.page.work_out(chart, "Does the index follow a questionnaire?")
