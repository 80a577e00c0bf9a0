"""Questions that come before a download or a long job."""

from collections.abc import Callable

from PySide6.QtWidgets import QMessageBox, QWidget

from deprisk_desktop.domain.wording import size
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import message
from deprisk_desktop.study import encoding

NOTHING_SENT = "Nothing about you or your posts is sent."


def ask(parent: QWidget, title: str, question: str, action: str, then: Callable[[], object], safe: bool = True) -> None:
    """Enter takes the action only if it is `safe`."""
    box = message(parent, title, question)
    box.setStandardButtons(QMessageBox.StandardButton.Cancel)
    agree = box.addButton(action, QMessageBox.ButtonRole.AcceptRole)
    box.finished.connect(lambda: box.clickedButton() is agree and then())
    box.setDefaultButton(agree) if safe else box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.open()


def with_starter(parent: QWidget, lane: Lane, then: Callable[[], object]) -> None:
    """At once if the starter model is here, and otherwise if the user agrees to its download."""

    def go_on(missing: int) -> None:
        question = f"This needs the starter model, a one-time download of {size(missing)} from huggingface.co."
        ask(parent, "Download the model?", f"{question} {NOTHING_SENT}", "Download", then) if missing else then()

    lane.request(with_starter, encoding.download_needed, go_on)
