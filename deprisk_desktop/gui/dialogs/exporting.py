"""Choose what an export or a report holds, and so what it reveals."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from deprisk_desktop.domain.wording import counted
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import STRETCH, ask_save_path, combo, form, having, label, offer, row
from deprisk_desktop.gui.widgets.rule_box import RuleBox, SharedRule
from deprisk_desktop.reports import documents, tables
from deprisk_desktop.study import exporting
from deprisk_desktop.study.exporting import Contents

ROWS = ("Each post", "Each person", "Each person’s week", "Each assessment")
FORMATS = ("CSV, for R, pandas and SPSS", "Excel workbook", "JSON Lines")


class ExportDialog(Dialog):
    confirmed = Signal(object, object)  # the Path, and the Contents

    def __init__(self, parent: QWidget, about: str, suggestion: Path, rule: SharedRule, window_days: int) -> None:
        super().__init__(parent, "Export ratings", "Export…")
        self._suggestion, self._rule, self._window_days = suggestion, rule, window_days
        self.per, self.kind, self._person = (
            combo("A row for", self._update),
            combo("Format", self._update),
            RuleBox(rule),
        )
        offer(self.per, list(zip(ROWS, exporting.ROWS, strict=True)))
        offer(self.kind, list(zip(FORMATS, tables.FORMATS, strict=True)))
        self.with_text = QCheckBox("Include the posts’ text")
        self.masking = having(QCheckBox("Mask handles, e-mail addresses, phone numbers and links in it"), checked=True)
        self.with_text.toggled.connect(self._update)
        self.source_ids = QCheckBox("Give the source’s ids, names and exact times in place of pseudonyms")
        choices = form(("A row for", self.per), ("A person’s score", row(self._person, STRETCH)), ("Format", self.kind))
        warning = (
            "It comes with a data dictionary. An export is not encrypted. Even masked, a quotation can be searched "
            "for, and lead to its writer."
        )
        self.lay_out(
            label(about, wrap=True),
            choices,
            self.with_text,
            self.masking,
            self.source_ids,
            label(warning, "muted", wrap=True),
        )
        self._update()

    def submit(self) -> None:
        kind, with_text = self.kind.currentData(), self.with_text.isChecked() and self.with_text.isEnabled()
        contents = Contents(
            self.per.currentData(),
            with_text,
            self.source_ids.isChecked(),
            self._rule.rule,
            self._window_days,
            not self.masking.isChecked(),
        )
        if path := ask_save_path(
            self, "Export ratings", self._suggestion.with_name(f"{self._suggestion.name}.{kind}"), [kind]
        ):
            self.accept()
            self.confirmed.emit(path, contents)

    def _update(self) -> None:
        self.with_text.setEnabled(by_post := self.per.currentData() == exporting.POST)
        self.masking.setEnabled(by_post and self.with_text.isChecked())
        self._person.setEnabled(not by_post)


class ReportDialog(Dialog):
    confirmed = Signal(object, int, bool)  # the Path, the person or 0 for the study, and whether to quote

    def __init__(self, parent: QWidget, about: str, suggestion: Path, person: tuple[str, int] | None) -> None:
        super().__init__(parent, "Write a report", "Write…")
        self._suggestion = suggestion
        self.subject, self.kind = combo("Of", self._update), combo("Format", self._update)
        offer(self.subject, [*filter(None, [person]), ("The study", 0)])
        offer(self.kind, list(zip(("One HTML file", "PDF"), documents.FORMATS, strict=True)))
        self.with_text = QCheckBox("Let the summary quote their posts (masked, but a quotation can be searched for)")
        advice = (
            "It has the figures, their tables and the methods. Groups are as the Communities view has them. For one "
            "person, open their page first."
        )
        self.lay_out(
            label(about, wrap=True),
            form(("Of", self.subject), ("Format", self.kind)),
            self.with_text,
            label(advice, "muted", wrap=True),
        )
        self._update()

    def submit(self) -> None:
        kind, person, quoting = self.kind.currentData(), self.subject.currentData(), self.with_text.isChecked()
        if path := ask_save_path(
            self, "Write a report", self._suggestion.with_name(f"{self._suggestion.name}.{kind}"), [kind]
        ):
            self.accept()
            self.confirmed.emit(path, person, quoting)

    def _update(self) -> None:
        self.with_text.setVisible(bool(self.subject.currentData()))


def coverage(run: str, posts: int, filtered: bool) -> str:
    return f"The run “{run}”, on the {counted(posts, 'post')}{' that the filters at the top let through' * filtered}."
