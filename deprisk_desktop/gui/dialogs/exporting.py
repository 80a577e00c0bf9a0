"""Choose what an export reveals."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from deprisk_desktop.domain.wording import counted
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import ask_save_path, label


class ExportDialog(Dialog):
    confirmed = Signal(object, bool, bool)  # the Path, with text, with source ids

    def __init__(self, parent: QWidget, run: str, posts: int, filtered: bool, suggestion: Path) -> None:
        super().__init__(parent, "Export ratings", "Export…")
        self._suggestion = suggestion
        self.with_text = QCheckBox("Include the posts’ text")
        self.source_ids = QCheckBox("Give the source’s ids, names and exact times in place of pseudonyms")
        which = " that the filters at the top let through" if filtered else ""
        about = f"A CSV file of the run “{run}”, with a row for each of the {counted(posts, 'post')}{which}."
        warning = "An export is not encrypted. Text and source names can identify people."
        self.lay_out(label(about, wrap=True), self.with_text, self.source_ids, label(warning, "muted", wrap=True))

    def submit(self) -> None:
        if path := ask_save_path(self, "Export ratings", self._suggestion, ["csv"]):
            self.accept()
            self.confirmed.emit(path, self.with_text.isChecked(), self.source_ids.isChecked())
