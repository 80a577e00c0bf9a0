"""The recovery key, and work on the project's whole file."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import STRETCH, ask_save_path, button, having, label, row
from deprisk_desktop.reports.files import replacing
from deprisk_desktop.study import safekeeping
from deprisk_desktop.study.projects import Project


class RecoveryDialog(Dialog):
    def __init__(self, parent: QWidget, project: Project) -> None:
        super().__init__(parent, "Your recovery key")
        self._project, self.key = project, label(project.key.recovery, "heading")
        self.key.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.lay_out(
            label(safekeeping.RECOVERY_ADVICE, wrap=True),
            self.key,
            row(button("Save it to print…", self._save), STRETCH),
        )
        self.confirm.setText("I have kept it")

    def _save(self) -> None:
        def write(path: Path) -> None:
            with replacing(path) as partial:
                partial.write_text(
                    f"{self._project.path.name}\n\n{self._project.key.recovery}\n\n{safekeeping.RECOVERY_ADVICE}\n",
                    "utf-8",
                )

        if path := ask_save_path(self, "Save the recovery key", Path.home() / "recovery key.txt", ["txt"]):
            self.lane.request(
                self, lambda: write(path), lambda _: self.show_problem("Print that file, and then delete it.")
            )


class FileWorkDialog(Dialog):
    """It cannot be closed until the work has ended."""

    def __init__(self, parent: QWidget, title: str, work: Callable[[Job], list[str]]) -> None:
        super().__init__(parent, title)
        self.lines = having(
            QPlainTextEdit("Working on the project’s file…", readOnly=True, tabChangesFocus=True),
            accessibleName="The outcome",
        )
        self.lay_out(self.lines, grow=self.lines)
        self.resize(720, 360)
        self.confirm.setEnabled(False)
        self.lane.request(self, lambda: work(Job()), self._show, self._fail)

    def done(self, result: int) -> None:
        if self.lane.idle:
            super().done(result)

    def _show(self, lines: list[str]) -> None:
        self.lines.setPlainText("\n".join(lines))
        self.confirm.setEnabled(True)

    def _fail(self, error: BaseException) -> None:
        self.lines.clear()
        self.show_problem(error)
        self.confirm.setEnabled(True)
