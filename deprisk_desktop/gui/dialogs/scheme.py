"""Write a codebook in a form."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QListWidget, QWidget

from deprisk_desktop.domain import scheme_form
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.scheme_form import LARGEST_NUMBER, LARGEST_WEIGHT, SchemeError
from deprisk_desktop.domain.schemes import Kind, Scheme
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import (
    STRETCH,
    ask_save_path,
    button,
    choose,
    column,
    combo,
    form,
    frame,
    having,
    label,
    number_box,
    offer,
    row,
    text_box,
)
from deprisk_desktop.study import schemes
from deprisk_desktop.study.projects import Project

KINDS = (
    ("Yes or no", Kind.YES_NO.value),
    ("One of several options", Kind.ONE_OF.value),
    ("Options in order, lowest first", Kind.ORDINAL.value),
    ("A whole number", Kind.NUMERIC.value),
)
# The fields that each kind of question has, beside its title and definition.
FIELDS = {
    Kind.YES_NO: ("weight", "flag"),
    Kind.ONE_OF: ("options", "optional"),
    Kind.ORDINAL: ("options", "weight"),
    Kind.NUMERIC: ("minimum", "maximum", "weight"),
}
_OPTIONAL = {name for names in FIELDS.values() for name in names}


class SchemeDialog(Dialog):
    saved = Signal(object)  # the Scheme

    def __init__(self, parent: QWidget, project: Project, scheme: Scheme | None) -> None:
        super().__init__(parent, "Codebook", "Save in the project")
        self._project = project
        self._form: dict[str, Any] = {}
        self.title = QLineEdit(placeholderText="Sleep and daily life")
        self.title.textEdited.connect(lambda text: self._retitle(self._form, text))
        self.bands = QLineEdit(placeholderText="Optional, for the weighted sum: low 0, raised 2, high 5")
        self.questions = having(QListWidget(), accessibleName="Questions", maximumWidth=230)
        self.questions.currentRowChanged.connect(self._show_question)

        self.question = QLineEdit(placeholderText="Poor sleep")
        self.question.textEdited.connect(self._retitle_question)
        self.kind = combo("Answer", lambda: self._set("kind", self.kind.currentData()), 26)
        offer(self.kind, KINDS)
        self.definition = text_box("What counts, and what does not. The model is told this.", 70)
        self.definition.textChanged.connect(lambda: self._set("definition", self.definition.toPlainText()))
        self.options = text_box("One on each line. A definition may follow a colon:\nWork: jobs, bosses, study", 70)
        self.options.textChanged.connect(self._read_options)
        self.numbers = {
            "minimum": number_box("Lowest", -LARGEST_NUMBER, LARGEST_NUMBER),
            "maximum": number_box("Highest", -LARGEST_NUMBER, LARGEST_NUMBER),
            "weight": number_box("Weight in the severity", -LARGEST_WEIGHT, LARGEST_WEIGHT),
        }
        for name, box in self.numbers.items():
            box.valueChanged.connect(lambda value, name=name: self._set(name, value))
        self.flag = QCheckBox("Show a yes beside every band, as for suicide intent")
        self.flag.clicked.connect(lambda checked: self._set("flag", checked))
        self._fields: dict[str, QWidget] = {"options": self.options, **self.numbers, "flag": self.flag}
        self._rows = form(
            ("Question", self.question), ("Answer", self.kind), ("Definition", self.definition),
            ("Options", self.options), *((box.accessibleName(), box) for box in self.numbers.values()), ("", self.flag),
        )  # fmt: skip

        self.add, self.remove = button("Add", self._add), button("Remove", self._remove)
        listing = column(self.questions, row(self.add, self.remove), grow=self.questions)
        editor = frame(row(listing, self._rows, margin=12, spacing=16, grow=self._rows))
        files = row(
            button("Open a TOML file…", self._open, "link"), button("Save as TOML…", self._export, "link"), STRETCH
        )
        note = label("Runs keep the codebook as it was when they began.", "muted")
        self.lay_out(form(("Title", self.title)), editor, form(("Bands", self.bands)), row(files, note), grow=editor)
        self.resize(860, 580)
        self.load(scheme)

    def load(self, scheme: Scheme | None) -> None:
        self._form = scheme_form.form_of(scheme) if scheme else {"questions": [{}]}
        if scheme and scheme.name in schemes.shipped_schemes():
            self._retitle(self._form, f"My {scheme.name}")
        self.title.setText(self._form.get("title", ""))
        self.bands.setText(", ".join(f"{band['name']} {band['start']}" for band in self._form.get("bands", ())))
        self._list(0)

    def scheme(self) -> Scheme:
        """Raises SchemeError. What was typed for another kind of answer is left out."""

        def fitting(fields: dict[str, Any]) -> dict[str, Any]:
            unused = _OPTIONAL.difference(FIELDS[fields.get("kind", Kind.YES_NO)])
            return {name: value for name, value in fields.items() if name not in unused}

        if self.bands.isModified():
            typed = [
                re.fullmatch(r"(.+?)[\s:=]+(-?\d{1,9})", part.strip())
                for part in self.bands.text().split(",")
                if part.strip()
            ]
            if not all(typed):
                raise SchemeError("Give each band its name and the sum at which it starts, like: low 0, high 3.")
            self._form["bands"] = [{"name": band[1], "start": int(band[2])} for band in typed if band]
        return scheme_form.scheme_from_form(self._form | {"questions": list(map(fitting, self._form["questions"]))})

    def submit(self) -> None:
        def done(scheme: Scheme) -> None:
            self.saved.emit(scheme)
            self.accept()

        if scheme := self._checked():
            self.lane.request(self, lambda: schemes.save_scheme(self._project, scheme), lambda _: done(scheme))

    def _checked(self) -> Scheme | None:
        try:
            scheme = self.scheme()
        except DepRiskError as error:
            self.show_problem(error)
            return None
        self.show_problem(None)
        return scheme

    @property
    def _current(self) -> dict[str, Any]:
        return self._form["questions"][self.questions.currentRow()]

    def _list(self, chosen: int) -> None:
        with QSignalBlocker(self.questions):
            self.questions.clear()
            self.questions.addItems([fields.get("title") or "New question" for fields in self._form["questions"]])
            self.questions.setCurrentRow(chosen)
        self.remove.setEnabled(self.questions.count() > 1)
        self._show_question()

    def _show_question(self) -> None:
        fields = self._current
        self.question.setText(fields.get("title", ""))
        choose(self.kind, fields.get("kind", Kind.YES_NO.value))
        options = (
            ": ".join(filter(None, map(option.get, ("name", "definition")))) for option in fields.get("options", ())
        )
        for box, text in ((self.definition, fields.get("definition", "")), (self.options, "\n".join(options))):
            with QSignalBlocker(box):
                box.setPlainText(text)
        for name, number in self.numbers.items():
            with QSignalBlocker(number):
                number.setValue(fields.get(name, 0))
        self.flag.setChecked(fields.get("flag", False))
        self._show_fields()

    def _show_fields(self) -> None:
        for name, widget in self._fields.items():
            self._rows.setRowVisible(widget, name in FIELDS[self.kind.currentData()])

    def _set(self, name: str, value: object) -> None:
        self._current[name] = value
        self._show_fields()

    def _read_options(self) -> None:
        lines = (line.split(":", 1) for line in self.options.toPlainText().splitlines() if line.strip())
        codes = {option["name"]: option.get("code", 0) for option in self._current.get("options", ())}
        options = [dict(zip(("name", "definition"), map(str.strip, line), strict=False)) for line in lines]
        self._set("options", [option | {"code": codes.get(option["name"], 0)} for option in options])

    def _retitle_question(self, title: str) -> None:
        self._retitle(self._current, title)
        self.questions.currentItem().setText(title or "New question")

    @staticmethod
    def _retitle(fields: dict[str, Any], title: str) -> None:
        """The name for columns then follows the title."""
        fields["title"] = title
        for name in ("name", "aliases"):
            fields.pop(name, None)

    def _add(self) -> None:
        self._form["questions"].append({})
        self._list(self.questions.count())
        self.question.setFocus()

    def _remove(self) -> None:
        del self._form["questions"][(number := self.questions.currentRow())]
        self._list(max(0, number - 1))

    def _open(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Open a codebook", "", "TOML (*.toml);;All files (*)")[0]:
            self.lane.request(self, lambda: schemes.read_scheme(Path(name)), self.load)

    def _export(self) -> None:
        if (scheme := self._checked()) and (
            path := ask_save_path(self, "Save the codebook", Path.home() / f"{scheme.name}.toml", ["toml"])
        ):
            self.lane.request(self, lambda: schemes.write_scheme(scheme, path), self.show_problem)
