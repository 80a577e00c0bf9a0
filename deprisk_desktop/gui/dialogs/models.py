"""The Models view's two forms: a file on the hub, and the contents of a bundle."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from deprisk_desktop.domain.wording import size
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.dialogs.consent import NOTHING_SENT
from deprisk_desktop.gui.widgets.basics import LIST_ROW_HEIGHT, ask_save_path, form, having, label
from deprisk_desktop.study import bundling, library
from deprisk_desktop.study.shelf import Model


class HubDialog(Dialog):
    found = Signal(object)  # the entry

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "A model from huggingface.co", "Look it up")
        self.repository = QLineEdit(placeholderText="Qwen/Qwen3-4B-GGUF")
        self.file = QLineEdit(placeholderText="Qwen3-4B-Q4_K_M.gguf")
        advice = f"Any instruction-tuned GGUF. This asks huggingface.co for its size and hash. {NOTHING_SENT}"
        self.lay_out(label(advice, "muted", wrap=True), form(("Repository", self.repository), ("File", self.file)))

    def submit(self) -> None:
        def done(entry: object) -> None:
            self.accept()
            self.found.emit(entry)

        repository, file = self.repository.text().strip(), self.file.text().strip()
        self.lane.request(self, lambda: library.entry_on_hub(repository, file), done)


class BundleDialog(Dialog):
    confirmed = Signal(object, list)  # the Path, and the names

    def __init__(self, parent: QWidget, models: list[Model], chosen: set[str]) -> None:
        super().__init__(parent, "Make a bundle", "Save…")
        self._models = models
        self.choices = having(QListWidget(), accessibleName="Models to pack", minimumHeight=4 * LIST_ROW_HEIGHT)
        for model in models:
            item = QListWidgetItem(f"{model.name} ({size(model.size)})", self.choices)
            item.setCheckState(Qt.CheckState.Checked if model.name in chosen else Qt.CheckState.Unchecked)
        advice = "One file for a USB stick. On the computer with no network, open Models and choose Add a file."
        self.lay_out(label(advice, "muted", wrap=True), self.choices, grow=self.choices)

    def submit(self) -> None:
        ticked = (self.choices.item(n).checkState() == Qt.CheckState.Checked for n in range(self.choices.count()))
        if not (names := [model.name for model, yes in zip(self._models, ticked, strict=True) if yes]):
            self.show_problem("Tick at least one model. Only those on this computer can be packed.")
        elif path := ask_save_path(self, "Save the bundle", Path.home() / "models", [bundling.SUFFIX[1:]]):
            self.accept()
            self.confirmed.emit(path, names)
