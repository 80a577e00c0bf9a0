"""Edit a language model's instructions, beside the prompt that they make."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import STRETCH, button, having, label, row, text_box
from deprisk_desktop.study import prompting


class PromptDialog(Dialog):
    confirmed = Signal(str)

    def __init__(self, parent: QWidget, scheme: Scheme, instructions: str, definitions: bool) -> None:
        super().__init__(parent, "Prompt", "Use this prompt")
        self.instructions = having(text_box("", 120), accessibleName="Instructions")
        self.whole = having(text_box("", 160), accessibleName="The prompt", readOnly=True)
        self.instructions.textChanged.connect(
            lambda: self.whole.setPlainText(prompting.wording(scheme, self.instructions.toPlainText(), definitions))
        )
        self.instructions.setPlainText(instructions)
        restore = button(
            "Restore the default", lambda: self.instructions.setPlainText(prompting.default_instructions()), "link"
        )
        advice = label("Your instructions. {questions} stands for the codebook. The run records them.", "muted")
        told = label("What the model is told, before any examples and each post:", "muted")
        self.lay_out(row(advice, STRETCH, restore), self.instructions, told, self.whole, grow=self.whole)
        self.resize(780, 560)

    def submit(self) -> None:
        self.confirmed.emit(self.instructions.toPlainText())
        self.accept()
