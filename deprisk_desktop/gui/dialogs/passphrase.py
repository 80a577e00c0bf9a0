"""Make a project, or unlock one."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.gui.dialogs.base import Dialog
from deprisk_desktop.gui.widgets.basics import Item, button, form, having, label, row
from deprisk_desktop.study import projects
from deprisk_desktop.study.projects import Project


class _PassphraseDialog(Dialog):
    opened = Signal(object, bool)  # the Project, and whether to remember its key

    def __init__(self, parent: QWidget, title: str, action: str) -> None:
        super().__init__(parent, title, action)
        self.passphrase = having(QLineEdit(echoMode=QLineEdit.EchoMode.Password), accessibleName="Passphrase")
        self.remember = having(QCheckBox("Remember the key in this computer’s keyring"), enabled=False)
        self.lane.request(self.remember, projects.can_remember, self._offer_keyring)

    def _offer_keyring(self, present: bool) -> None:
        self.remember.setEnabled(present)
        if not present:
            self.remember.setText("No system keyring was found, so the key cannot be remembered")

    def _attempt(self, work: Callable[[], Project]) -> None:
        self.confirm.setEnabled(False)
        self.lane.request(self, work, self._succeed, self._fail)

    def _succeed(self, project: Project) -> None:
        self.accept()
        self.opened.emit(project, self.remember.isChecked())

    def _fail(self, error: BaseException) -> None:
        self.confirm.setEnabled(True)
        self.show_problem(error)
        self.passphrase.selectAll()
        self.passphrase.setFocus()


class UnlockDialog(_PassphraseDialog):
    def __init__(self, parent: QWidget, path: Path) -> None:
        super().__init__(parent, f"Unlock {path.stem}", "Unlock")
        self._path = path
        self.passphrase.setPlaceholderText("Passphrase, or recovery key")
        self.lay_out(self.passphrase, self.remember)
        self.passphrase.setFocus()

    def submit(self) -> None:
        passphrase = self.passphrase.text()
        self._attempt(lambda: projects.open_project(self._path, passphrase))


class AskPassphraseDialog(Dialog):
    """For something other than opening a project. A new one is typed twice."""

    given = Signal(str)

    def __init__(self, parent: QWidget, title: str, advice: str, action: str, new: bool, *more: Item) -> None:
        super().__init__(parent, title, action)
        self.passphrase, self.repeated = (QLineEdit(echoMode=QLineEdit.EchoMode.Password) for _ in range(2))
        self._new, fields = new, [("Passphrase", self.passphrase), ("Again", self.repeated)]
        self.lay_out(label(advice, "muted", wrap=True), *more, form(*fields[: 1 + new]))
        self.passphrase.setFocus()

    def submit(self) -> None:
        try:
            if self._new:
                projects.check_new_passphrase(self.passphrase.text(), self.repeated.text())
        except DepRiskError as error:
            self.show_problem(error)
        else:
            self.accept()
            self.given.emit(self.passphrase.text())


class NewProjectDialog(_PassphraseDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "New project", "Create")
        documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        self.name = QLineEdit("My study")
        self.folder = having(QLineEdit(str(documents if documents.is_dir() else Path.home())), accessibleName="Folder")
        self.repeated = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        place = row(self.folder, button("Choose…", self._choose_folder))
        fields = form(("Name", self.name), ("Folder", place), ("Passphrase", self.passphrase), ("Again", self.repeated))
        warning = "A study is one encrypted file. Without its passphrase or its recovery key, nobody can open it."
        self.lay_out(label(warning, "muted", wrap=True), fields, self.remember)
        self.name.selectAll()
        self.name.setFocus()

    def submit(self) -> None:
        name, passphrase, repeated = self.name.text().strip(), self.passphrase.text(), self.repeated.text()
        path = Path(self.folder.text().strip(), name.removesuffix(projects.SUFFIX) + projects.SUFFIX).expanduser()

        def create() -> Project:
            if not name:
                raise DepRiskError("Give the project a name.")
            projects.check_new_passphrase(passphrase, repeated)
            return projects.create_project(path, passphrase)

        self._attempt(create)

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Where to keep the project", self.folder.text()):
            self.folder.setText(folder)
