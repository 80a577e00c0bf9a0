"""The tasks that look after people's data."""

from datetime import date
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit

from deprisk_desktop.gui.dialogs.base import FormDialog, TableDialog
from deprisk_desktop.gui.dialogs.consent import ask
from deprisk_desktop.gui.dialogs.passphrase import AskPassphraseDialog
from deprisk_desktop.gui.dialogs.safekeeping import FileWorkDialog
from deprisk_desktop.gui.views.person import PersonPage
from deprisk_desktop.gui.widgets.basics import ask_save_path
from deprisk_desktop.gui.widgets.chart_card import ChartCard
from deprisk_desktop.gui.workspace import Workspace
from deprisk_desktop.study import audit, projects, safekeeping


class PrivacyTasks(QObject):
    rewrite_wanted = Signal(str, object)  # a title, and work for which the window must let go of the project

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._space, self._project = workspace, workspace.project
        workspace.with_each(PersonPage, lambda page: page.name_wanted.connect(self._reveal))
        workspace.with_each(ChartCard, lambda card: card.saved.connect(self._log_figure))

    def _log_figure(self, path: Path) -> None:
        self._space.aside(lambda: audit.record(self._project, audit.EXPORT, "a figure", path), id)

    def erase(self) -> None:
        def confirm(author: str) -> None:
            def go() -> None:
                self.rewrite_wanted.emit("Erasing", lambda job: safekeeping.erase(self._project, author, job))

            self._space.aside(
                lambda: safekeeping.erasure_question(self._project, author),
                lambda question: ask(self._space, "Erase a person", question, "Erase", go, safe=False),
            )

        if (snapshot := self._space.snapshot) and self._space.jobs.free():
            name = QLineEdit(snapshot.results.names.people.get(self._space.person, ""))
            advice = "For someone who has withdrawn. Give their account’s name, their study id or their pseudonym."
            dialog = FormDialog(self._space, "Erase a person", "Next…", advice, ("Who", name))
            dialog.accepted.connect(lambda: confirm(name.text()))
            dialog.open()

    def change_passphrase(self) -> None:
        def go(passphrase: str) -> None:
            self.rewrite_wanted.emit(
                "Changing the passphrase", lambda _: safekeeping.change_passphrase(self._project, passphrase)
            )

        if self._space.jobs.free():
            dialog = AskPassphraseDialog(
                self._space, "A new passphrase", "It brings a new recovery key too.", "Change it", True
            )
            dialog.given.connect(go)
            dialog.open()

    def back_up(self) -> None:
        """Beside any job."""
        suggestion = Path.home() / f"{self._project.path.stem} {date.today()}{projects.SUFFIX}"
        if out := ask_save_path(self._space, "Back up the project", suggestion, ["deprisk"]):
            FileWorkDialog(self._space, "Backing up", lambda job: [safekeeping.back_up(self._project, out, job)]).open()

    def show_log(self) -> None:
        TableDialog(self._space, "Audit log", audit.HEADINGS, lambda: audit.entries(self._project)[::-1]).open()

    def remember_key(self) -> None:
        done = "This project now opens without its passphrase, for you on this computer."
        self._space.aside(lambda: projects.remember_key(self._project), lambda _: self._space.tell(done))

    def forget_key(self) -> None:
        self._space.aside(
            lambda: projects.forget_key(self._project.path),
            lambda _: self._space.tell("This project will ask for its passphrase."),
        )

    def _reveal(self, person: int) -> None:
        def show() -> None:
            self._space.aside(lambda: safekeeping.source_name(self._project, person), self._space.tell)

        ask(
            self._space,
            "Show the name",
            "Show the source’s name for this person? The audit log records it.",
            "Show it",
            show,
            safe=False,
        )
