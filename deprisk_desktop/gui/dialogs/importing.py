"""Preview a file, correct its guessed columns, and choose which posts come in."""

from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QTabWidget, QWidget

from deprisk_desktop.domain.posts import iso_time
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import (
    STRETCH,
    TextTable,
    choose,
    column,
    combo,
    frame,
    having,
    label,
    offer,
    row,
)
from deprisk_desktop.importers.columns import Columns
from deprisk_desktop.importers.tables import EACH_QUESTION
from deprisk_desktop.study import importing, participants
from deprisk_desktop.study.importing import ImportOptions, Preview
from deprisk_desktop.study.projects import Project
from deprisk_desktop.study.reading import FILE, FOLDER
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
OWNERS = (("Nobody named", None), ("Its folder’s name", FOLDER), ("Its file’s name", FILE))


class ImportDialog(Dialog):
    confirmed = Signal(object, bool)  # the ImportOptions, and whether to label afterwards

    def __init__(self, parent: QWidget, project: Project, paths: list[Path]) -> None:
        """Several files are all of one fixed format."""
        path, *more = paths
        super().__init__(parent, f"Import {path.name}" + f" and {len(more):,} more" * bool(more), "Import")
        self._project, self._paths, self._options = project, paths, ImportOptions()
        self._own_labels: str | None = None  # the column that would become the gold run unasked
        self.roles = {role: combo(title, self._correct) for role, title in ROLES.items()}
        self.labels, self.scheme = combo("Labels", self._correct_labels), combo("Their codebook", self._correct_labels)
        offer(self.scheme, [(scheme.title, name) for name, scheme in known_schemes(project).items()])
        self.date_order, self.encoding = combo("Dates like 03/04", self._correct), combo("Encoding", self._reread)
        offer(self.date_order, DATE_ORDERS)
        offer(self.encoding, ENCODINGS)
        self.dataset = having(QLineEdit(placeholderText=path.stem), accessibleName="Dataset name")
        self.others, self.person = (
            combo("Other columns", self._correct_rest),
            combo("With no author, they are by", self._correct_rest),
        )
        offer(self.others, [("Keep", None), ("Leave out", "none")])
        offer(self.person, OWNERS)
        self.person.setEditable(True)
        self.person.setToolTip("Choose, or type a name or a study id.")
        self.communities, self.first_day, self.last_day = (
            having(QLineEdit(placeholderText=hint), accessibleName=name)
            for name, hint in (
                ("Only communities", "All; or a, b"),
                ("From day", "2024-01-01"),
                ("To day", "2024-12-31"),
            )
        )
        for box in (self.communities, self.first_day, self.last_day):
            box.editingFinished.connect(self._correct_rest)
        self.roster_only = having(QCheckBox("Only the roster’s people, within their consent dates"), visible=False)
        self.roster_only.clicked.connect(self._correct_rest)
        self._choices = _grid(*self.roles.values(), self.labels, self.scheme, self.others, self.encoding)
        limits = _grid(self.dataset, self.date_order, self.person, self.communities, self.first_day, self.last_day)

        self.posts, self.cells = TextTable("The posts as they will be imported"), TextTable("The file as it is")
        self._tabs = having(QTabWidget(documentMode=True), accessibleName="Preview")
        self._tabs.addTab(self.posts, "As it will be imported")
        self._tabs.addTab(self.cells, "As it is in the file")
        self.label_after = having(QCheckBox("Label the new posts afterwards"), checked=True)
        self._advice, self._guessed = label(role="muted", wrap=True), Columns()
        closing = row(self.label_after, self.roster_only, STRETCH, spacing=20)
        self.lay_out(self._advice, self._choices, limits, self._tabs, closing, grow=self._tabs)
        self.resize(1020, 680)
        self.lane.request(self.roster_only, lambda: participants.roster(project).participants > 0, self._offer_roster)
        self._refresh()

    def submit(self) -> None:
        if (rest := self._rest()) is not None:
            self.accept()
            options = replace(self._options, dataset=self.dataset.text().strip() or None, **rest)
            self.confirmed.emit(options, self.label_after.isChecked())

    def _offer_roster(self, there_is_one: bool) -> None:
        """Where there is a roster, keeping to it is the safe choice."""
        self.roster_only.setVisible(there_is_one)
        self.roster_only.setChecked(there_is_one)
        self._correct_rest()

    def _rest(self) -> dict[str, Any] | None:
        try:
            first, last = (
                date.fromisoformat(day) if (day := box.text().strip()) else None
                for box in (self.first_day, self.last_day)
            )
        except ValueError:
            self.show_problem("Write a day like 2024-03-31, or leave it empty.")
            return None
        return {
            "keep": () if self.others.currentData() else None,
            "person": dict(OWNERS).get(typed := self.person.currentText().strip(), typed or None),
            "communities": tuple(name for name in self.communities.text().split(",") if name.strip()),
            "first_day": first,
            "last_day": last,
            "roster_only": self.roster_only.isChecked(),
        }

    def _correct_rest(self) -> None:
        if (rest := self._rest()) is not None and replace(self._options, **rest) != self._options:
            self._refresh(**rest)

    def _correct(self) -> None:
        """Only what the user changed is fixed, so that a folder's other tables are still guessed."""
        changed = {
            role: name
            for role, box in self.roles.items()
            if (name := box.currentData()) != getattr(self._guessed, role)
        }
        changed = changed if self._choices.isVisible() else {}
        self._refresh(columns=replace(self._options.columns, **changed), date_order=self.date_order.currentData())

    def _correct_labels(self) -> None:
        name, scheme = self.labels.currentData(), self.scheme.currentData()
        unasked = (name, scheme) == (self._own_labels, DEFAULT_SCHEME)
        self._refresh(labels=None if unasked else {name: scheme} if name else {})

    def _reread(self) -> None:
        self._refresh(encoding=self.encoding.currentData(), columns=Columns(), labels=None)

    def _refresh(self, **changes: Any) -> None:
        self._options = options = replace(self._options, **changes)
        self.confirm.setEnabled(False)
        self.lane.request(self, lambda: importing.preview(self._paths, options, self._project), self._show)

    def _show(self, preview: Preview) -> None:
        advice = f"Format: {preview.layout}." if preview.layout else "Check the guessed columns against the first rows."
        advice += f" This is {preview.file}, one of {preview.files:,} files." * (preview.files > 1)
        self._advice.setText(
            advice + f" Also kept: {', '.join(preview.kept)[:200]}." * bool(preview.kept) + " Authors get pseudonyms."
        )
        self._choices.setVisible(not preview.layout)
        self._tabs.setTabVisible(1, not preview.layout)
        self._guessed = preview.columns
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
        self._tabs.setCurrentWidget(self.cells if preview.obstacle and not preview.layout else self.posts)
        self.show_problem(preview.obstacle)
        self.confirm.setEnabled(preview.obstacle is None)


def _grid(*boxes: QWidget) -> QWidget:
    grid = having(QGridLayout(), spacing=10)
    grid.setContentsMargins(0, 0, 0, 0)
    for number, box in enumerate(boxes):
        grid.addLayout(column(label(box.accessibleName(), "muted"), box, spacing=3), number // 6, number % 6)
        grid.setColumnStretch(number % 6, 1)
    return frame(grid, "page")
