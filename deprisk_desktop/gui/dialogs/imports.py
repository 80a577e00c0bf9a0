"""What became of an import's rows; and all of a project's imports, any of which can be taken out."""

from collections.abc import Iterable
from itertools import islice

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from deprisk_desktop.domain.posts import RowProblem
from deprisk_desktop.domain.wording import capitalised
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import STRETCH, TextTable, button, having, label, row
from deprisk_desktop.reports.intervals import figure
from deprisk_desktop.study import importing
from deprisk_desktop.study.importing import ImportRecord, ImportReport
from deprisk_desktop.study.projects import Project

MOST_LISTED_ROWS = 10_000


def listed(problems: Iterable[RowProblem]) -> str:
    lines = [
        f"{p.place if p.file else capitalised(p.place)}: {p.cause}" for p in islice(problems, MOST_LISTED_ROWS + 1)
    ]
    return "\n".join(
        lines[:MOST_LISTED_ROWS]
        + ["… and more, which `deprisk imports --skipped` lists"] * (len(lines) > MOST_LISTED_ROWS)
    )


def _rows_box(text: str = "") -> QPlainTextEdit:
    return having(QPlainTextEdit(readOnly=True, tabChangesFocus=True), plainText=text, accessibleName="The rows")


class ImportReportDialog(Dialog):
    """For an import that skipped or changed rows."""

    def __init__(self, parent: QWidget, report: ImportReport, problems: str) -> None:
        super().__init__(parent, "Import finished")
        self.summary, rows = (
            label("\n".join(report.lines()), wrap=True),
            _rows_box("\n".join([*report.passed_over, problems])),
        )
        self.lay_out(self.summary, rows, grow=rows)
        self.resize(680, 380)


class ImportsDialog(Dialog):
    undo_chosen = Signal(object)  # the ImportRecord

    def __init__(self, parent: QWidget, project: Project) -> None:
        super().__init__(parent, "Imports")
        self._project, self._records = project, list[ImportRecord]()
        self.table, self.rows = TextTable("Imports"), _rows_box()
        self.rows.setPlaceholderText("It skipped no row.")
        self.undo = having(button("Undo this import…", self._undo), enabled=False)
        self.table.currentCellChanged.connect(self._list_rows)
        self.lay_out(self.table, self.rows, row(self.undo, STRETCH), grow=self.table)
        self.resize(820, 560)
        self.lane.request(self, lambda: importing.history(project), self._show)

    def _show(self, records: list[ImportRecord]) -> None:
        self._records = records
        self.table.fill(importing.HISTORY_HEADINGS, [list(map(figure, record)) for record in records])
        self.table.setCurrentCell(len(records) - 1, 0)
        self.undo.setEnabled(bool(records))

    def _list_rows(self, place: int) -> None:
        number = self._records[place].number
        self.lane.request(self, lambda: listed(importing.row_problems(self._project, number)), self.rows.setPlainText)

    def _undo(self) -> None:
        record = self._records[self.table.currentRow()]
        self.accept()
        self.undo_chosen.emit(record)
