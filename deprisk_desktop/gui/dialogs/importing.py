"""Preview a file, correct its guessed columns, and afterwards see what became of its rows."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QPlainTextEdit, QTabWidget, QWidget

from deprisk_desktop.domain.posts import RowProblem, iso_time
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import TextTable, choose, column, combo, frame, having, label, offer
from deprisk_desktop.importers.columns import Columns
from deprisk_desktop.importers.tables import EACH_QUESTION
from deprisk_desktop.study import importing
from deprisk_desktop.study.importing import ImportOptions, ImportReport, Preview
from deprisk_desktop.study.projects import Project
from deprisk_desktop.study.schemes import DEFAULT_SCHEME, known_schemes

ROLES = {
    "text": "Text", "title": "Title", "author": "Author", "date": "Date",
    "community": "Community", "id": "Post id", "position": "Order, if undated",
}  # fmt: skip
DATE_ORDERS = (
    ("From the file", None),
    ("Day first", "day-first"),
    ("Month first", "month-first"),
    ("Year first", "year-first"),
)
ENCODINGS = (
    ("From the file", None), ("UTF-8", "utf-8"), ("UTF-16", "utf-16"), ("Windows Western", "cp1252"),
    ("Windows Central European", "cp1250"), ("Windows Cyrillic", "cp1251"), ("Mac Roman", "mac-roman"),
)  # fmt: skip
MOST_SHOWN_COLUMNS = 40
MOST_LISTED_ROWS = 10_000


class ImportDialog(Dialog):
    confirmed = Signal(object, bool)  # the ImportOptions, and whether to label afterwards

    def __init__(self, parent: QWidget, project: Project, paths: list[Path]) -> None:
        """Several files are all of one fixed format."""
        path, *more = paths
        super().__init__(parent, f"Import {path.name}" + f" and {len(more):,} more" * bool(more), "Import")
        self._project, self._path, self._options = project, path, ImportOptions()
        self._own_labels: str | None = None  # the column that would become the gold run unasked
        self.roles = {role: combo(title, self._correct) for role, title in ROLES.items()}
        self.labels, self.scheme = combo("Labels", self._correct_labels), combo("Their codebook", self._correct_labels)
        offer(self.scheme, [(scheme.title, name) for name, scheme in known_schemes(project).items()])
        self.date_order, self.encoding = combo("Dates like 03/04", self._correct), combo("Encoding", self._reread)
        offer(self.date_order, DATE_ORDERS)
        offer(self.encoding, ENCODINGS)
        self.dataset = having(QLineEdit(placeholderText=path.stem), accessibleName="Dataset name")
        grid = having(QGridLayout(), spacing=10)
        boxes = (*self.roles.values(), self.labels, self.scheme, self.date_order, self.encoding, self.dataset)
        for number, box in enumerate(boxes):
            grid.addLayout(column(label(box.accessibleName(), "muted"), box, spacing=3), number // 6, number % 6)
            grid.setColumnStretch(number % 6, 1)

        self.posts, self.cells = TextTable("The posts as they will be imported"), TextTable("The file as it is")
        self._tabs = QTabWidget(documentMode=True)
        self._tabs.addTab(self.posts, "As it will be imported")
        self._tabs.addTab(self.cells, "As it is in the file")
        self.label_after = having(QCheckBox("Label the new posts afterwards"), checked=True)
        advice = "Check the guessed columns against the first rows. Only these are kept; authors get pseudonyms."
        grid.setContentsMargins(0, 0, 0, 0)
        self._advice, self._choices = label(advice, "muted", wrap=True), frame(grid, "page")
        self.lay_out(self._advice, self._choices, self._tabs, self.label_after, grow=self._tabs)
        self.resize(1020, 640)
        self._refresh()

    def submit(self) -> None:
        self.accept()
        self.confirmed.emit(
            replace(self._options, dataset=self.dataset.text().strip() or None), self.label_after.isChecked()
        )

    def _correct(self) -> None:
        columns = Columns(**{role: box.currentData() for role, box in self.roles.items()})
        self._refresh(columns=columns, date_order=self.date_order.currentData())

    def _correct_labels(self) -> None:
        name, scheme = self.labels.currentData(), self.scheme.currentData()
        unasked = (name, scheme) == (self._own_labels, DEFAULT_SCHEME)
        self._refresh(labels=None if unasked else {name: scheme} if name else {})

    def _reread(self) -> None:
        self._refresh(encoding=self.encoding.currentData(), columns=Columns(), labels=None)

    def _refresh(self, **changes: Any) -> None:
        self._options = options = replace(self._options, **changes)
        self.confirm.setEnabled(False)
        self.lane.request(self, lambda: importing.preview(self._path, options, self._project), self._show)

    def _show(self, preview: Preview) -> None:
        if preview.layout:
            self._advice.setText(
                f"The format is {preview.layout}, so there are no columns to choose. Authors get pseudonyms."
            )
            self._choices.hide()
            self._tabs.setTabVisible(1, False)
        if self._options.labels is None:
            self._own_labels = next(iter(preview.labels), None)
        chosen = {box: getattr(preview.columns, role) for role, box in self.roles.items()}
        for box, name in (chosen | {self.labels: next(iter(preview.labels), "")}).items():
            spread = [("A column a question", EACH_QUESTION)] * (box is self.labels)
            offer(box, [("None", ""), *((name, name) for name in preview.names), *spread])
            choose(box, name)
        self.cells.fill(preview.names[:MOST_SHOWN_COLUMNS], [cells[:MOST_SHOWN_COLUMNS] for cells in preview.cells])
        self.posts.fill(
            ("Row", "Post id", "Author", "Date (UTC)", "Community", "Text"),
            [
                (
                    str(p.row),
                    p.source_id or "",
                    p.author or "",
                    iso_time(p.time)[:16].replace("T", " ") if p.time else "",
                    p.community or "",
                    p.text,
                )
                for p in preview.posts
            ],
        )
        self._tabs.setCurrentWidget(self.cells if preview.obstacle else self.posts)
        self.show_problem(preview.obstacle)
        self.confirm.setEnabled(preview.obstacle is None)


class ImportReportDialog(Dialog):
    """For an import that skipped or changed rows."""

    def __init__(self, parent: QWidget, done: list[tuple[ImportReport, list[RowProblem]]]) -> None:
        super().__init__(parent, "Import finished")
        problems = [(f"{report.file.name}, row" if len(done) > 1 else "Row", p) for report, each in done for p in each]
        lines = [f"{place} {problem.row}: {problem.cause}" for place, problem in problems[:MOST_LISTED_ROWS]]
        added = counted(sum(report.added for report, _ in done), "post")
        told = done[0][0].lines() if len(done) == 1 else [f"Imported {added} from {len(done):,} files."]
        more = [f"… and {len(problems) - len(lines):,} more"] if len(problems) > len(lines) else []
        rows = having(
            QPlainTextEdit("\n".join(lines + more), readOnly=True, tabChangesFocus=True), accessibleName="The rows"
        )
        self.summary = label("\n".join(told), wrap=True)
        self.lay_out(self.summary, rows, grow=rows)
        self.resize(680, 380)
