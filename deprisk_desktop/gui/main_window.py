"""The window: which project is open, and whether it is locked."""

import gc
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMainWindow, QStackedWidget

from deprisk_desktop.domain.errors import WrongPassphraseError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.wording import TITLE
from deprisk_desktop.gui.dialogs.passphrase import NewProjectDialog, UnlockDialog
from deprisk_desktop.gui.dialogs.safekeeping import FileWorkDialog, RecoveryDialog
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.lock import IdleWatch, LockPage
from deprisk_desktop.gui.menus import Menus
from deprisk_desktop.gui.tasks import Tasks
from deprisk_desktop.gui.views.models import LibraryPage, ModelsView
from deprisk_desktop.gui.views.start import StartView
from deprisk_desktop.gui.widgets.basics import show_error
from deprisk_desktop.gui.workspace import PAGES, Workspace
from deprisk_desktop.reports import figures
from deprisk_desktop.study import bundling, encoding, projects, schemes, settings
from deprisk_desktop.study.demo import open_demo
from deprisk_desktop.study.projects import Project


def _warm_up() -> None:
    figures.warm_up()
    encoding.recipe_for(schemes.find_scheme(), None)  # it hashes the shipped model, once


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self.tasks: Tasks | None = None
        self.opening, self.warming = Lane(self), Lane(self)
        self.opening.failed.connect(lambda error: show_error(self, error))
        self.start = StartView()
        self.start.new_chosen.connect(self.new_project)
        self.start.open_chosen.connect(self.choose_project)
        self.start.demo_chosen.connect(self.try_demo)
        self.start.recent_chosen.connect(self.open_path)
        self._pages = QStackedWidget()
        self.start.models_chosen.connect(self.show_models)
        self.library = LibraryPage()
        self.library.closed.connect(self.close_project)
        self._pages.addWidget(self.start)
        self._pages.addWidget(self.library)
        self.lock_page, self.idle_watch = LockPage(), IdleWatch(self)
        self.lock_page.opened.connect(self._unlock)
        self.lock_page.left.connect(self.close_project)
        self.idle_watch.idle.connect(lambda: None if self._in_demo() else self.lock())
        self._pages.addWidget(self.lock_page)
        self.setCentralWidget(self._pages)
        self.menus = Menus(self)
        self.close_project()
        # While the user chooses a project, the slowest libraries load.
        QTimer.singleShot(200, self, lambda: self.warming.request(self, _warm_up, self._settle_in))

    def _settle_in(self, _: None) -> None:
        """The libraries stay for good, and a collection that went through them would stall the window."""
        if not self.workspace and not gc.get_freeze_count():  # a project must not be kept with them
            gc.freeze()

    def new_project(self, then_import: Sequence[Path] = ()) -> None:
        def begin(project: Project, remember: bool) -> None:
            tasks, recovery = self.show_project(project, remember), RecoveryDialog(self, project)
            recovery.finished.connect(lambda: tasks.imports.import_files(then_import if self.tasks is tasks else ()))
            recovery.open()

        dialog = NewProjectDialog(self)
        dialog.opened.connect(begin)
        dialog.open()

    def open_path(self, path: Path, passphrase: str | None = None) -> None:
        def ask() -> None:
            if not QApplication.activeModalWidget():  # a double click asks twice
                dialog = UnlockDialog(self, path)
                dialog.opened.connect(self.show_project)
                dialog.open()

        self.opening.request(
            self,
            lambda: projects.open_project(path, passphrase) if passphrase else projects.open_without_asking(path),
            lambda project: self.show_project(project) if project else ask(),
            lambda error: ask() if isinstance(error, WrongPassphraseError) else show_error(self, error),
        )

    def try_demo(self) -> None:
        self.opening.request(self, open_demo, lambda project: self.show_project(project).runs.label_demo())

    def show_models(self) -> ModelsView:
        if self.workspace:
            self.workspace.pages.setCurrentRow(PAGES.index("Models"))
            return self.workspace.models
        self._pages.setCurrentWidget(self.library)
        return self.library.view

    def show_project(self, project: Project, remember: bool = False) -> Tasks:
        self.close_project()
        self.workspace = workspace = Workspace(project, self._pages)
        self.tasks = tasks = Tasks(workspace)
        workspace.import_chosen.connect(lambda: self.new_project() if self._in_demo() else tasks.imports.choose_files())
        tasks.privacy.rewrite_wanted.connect(self._rewrite, Qt.ConnectionType.QueuedConnection)
        workspace.export_chosen.connect(tasks.export)
        workspace.report_chosen.connect(tasks.report)
        self._pages.addWidget(workspace)
        self._pages.setCurrentWidget(workspace)
        workspace.pages.setFocus()
        self.setWindowTitle(f"{project.path.stem} – {TITLE}")
        self._allow_input(True)
        if not self._in_demo():
            settings.add_recent(project.path)
        if remember:
            tasks.privacy.remember_key()
        return tasks

    def lock(self) -> None:
        if self.workspace and not self.lock_page.project:
            self._pages.setCurrentWidget(self.lock_page)
            self._allow_input(False)
            self.lock_page.lock(self.workspace.project)

    def _unlock(self) -> None:
        assert self.workspace
        self._allow_input(True)
        self._pages.setCurrentWidget(self.workspace)
        for dialog in self.lock_page.release():
            dialog.show()

    def _allow_input(self, allowed: bool) -> None:
        self.setAcceptDrops(allowed)
        self.menus.enable(allowed, self.workspace is not None)

    def _rewrite(self, title: str, work: Callable[[Job], list[str]]) -> None:
        def reopen() -> None:
            self.idle_watch.idle.disconnect(note_absence)
            self.show_project(project)
            if project.key != key:
                RecoveryDialog(self, project).open()
            if absences:
                self.lock()

        def note_absence() -> None:
            absences.append(True)  # there is no workspace to lock until the dialog is closed

        assert self.workspace
        project, key = self.workspace.project, self.workspace.project.key
        self.close_project()
        dialog, absences = FileWorkDialog(self, title, work), list[bool]()
        self.idle_watch.idle.connect(note_absence)
        dialog.finished.connect(reopen)
        dialog.open()

    def close_project(self) -> None:
        for dialog in self.lock_page.release():
            dialog.reject()
        if self.workspace:
            self.workspace.shut()
            self._pages.removeWidget(self.workspace)
            self.workspace.deleteLater()
        self.workspace = self.tasks = None
        self.start.refresh()
        self._pages.setCurrentWidget(self.start)
        self.setWindowTitle(TITLE)
        self._allow_input(True)

    def receive(self, paths: Sequence[Path]) -> None:
        """A dropped project is opened, and a model added; other files are imported, into a new project if need be."""
        if paths[0].suffix.lower() == projects.SUFFIX:
            self.open_path(paths[0])
        elif paths[0].suffix.lower() in bundling.SUFFIXES:
            self.show_models().add(paths[0])
        elif self.tasks and not self._in_demo():
            self.tasks.imports.import_files(paths)
        else:
            self.new_project(paths)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.receive([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.opening.close()
        self.warming.close()
        self.lock_page.lane.close()
        self.library.shut()
        self.close_project()

    def _in_demo(self) -> bool:
        return self.workspace is not None and projects.is_demo(self.workspace.project.path)

    def choose_project(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self, "Open a project", "", f"Projects (*{projects.SUFFIX});;All files (*)"
        )
        if name:
            self.open_path(Path(name))
