"""The window: its menus, and which project is open."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QMainWindow, QMenu, QStackedWidget

from deprisk_desktop import __version__
from deprisk_desktop.domain.errors import WrongPassphraseError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.wording import DISCLAIMER
from deprisk_desktop.gui import theme
from deprisk_desktop.gui.dialogs.doctor import DoctorDialog
from deprisk_desktop.gui.dialogs.passphrase import NewProjectDialog, UnlockDialog
from deprisk_desktop.gui.dialogs.safekeeping import FileWorkDialog, RecoveryDialog
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.lock import IdleWatch, LockPage
from deprisk_desktop.gui.tasks import Tasks
from deprisk_desktop.gui.views.models import LibraryPage, ModelsView
from deprisk_desktop.gui.views.start import StartView
from deprisk_desktop.gui.widgets.basics import having, message, show_error
from deprisk_desktop.gui.workspace import PAGES, Workspace
from deprisk_desktop.study import bundling, projects, settings
from deprisk_desktop.study.demo import open_demo
from deprisk_desktop.study.projects import Project

TITLE = "DepRisk Desktop"


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: Workspace | None = None
        self.tasks: Tasks | None = None
        self.opening = Lane(self)
        self.opening.failed.connect(lambda error: show_error(self, error))
        self.start = StartView()
        self.start.new_chosen.connect(self.new_project)
        self.start.open_chosen.connect(self._choose_project)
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
        self._actions, self._project_actions = list[QAction](), list[QAction]()
        self._build_menus()
        self.setAcceptDrops(True)
        self.close_project()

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
        self.workspace = workspace = Workspace(project)
        self.tasks = tasks = Tasks(workspace)
        workspace.import_chosen.connect(lambda: self.new_project() if self._in_demo() else tasks.imports.choose_files())
        tasks.privacy.rewrite_wanted.connect(self._rewrite, Qt.ConnectionType.QueuedConnection)
        workspace.export_chosen.connect(tasks.export)
        workspace.report_chosen.connect(tasks.report)
        self._pages.addWidget(workspace)
        self._pages.setCurrentWidget(workspace)
        workspace.pages.setFocus()
        self.setWindowTitle(f"{project.path.stem} – {TITLE}")
        for action in self._project_actions:
            action.setEnabled(True)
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
        for menu in self.menuBar().actions():
            menu.setEnabled(allowed)
        for action in self._actions:  # or their keys would still work
            action.setEnabled(allowed)

    def _rewrite(self, title: str, work: Callable[[Job], list[str]]) -> None:
        def reopen() -> None:
            self.show_project(project)
            if project.key != key:
                RecoveryDialog(self, project).open()

        assert self.workspace
        project, key = self.workspace.project, self.workspace.project.key
        self.close_project()
        dialog = FileWorkDialog(self, title, work)
        dialog.finished.connect(reopen)
        dialog.open()

    def close_project(self) -> None:
        for dialog in self.lock_page.release():
            dialog.reject()
        self._allow_input(True)
        if self.workspace:
            self.workspace.shut()
            self._pages.removeWidget(self.workspace)
            self.workspace.deleteLater()
        self.workspace = self.tasks = None
        self.start.refresh()
        self._pages.setCurrentWidget(self.start)
        self.setWindowTitle(TITLE)
        for action in self._project_actions:
            action.setEnabled(False)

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
        self.lock_page.lane.close()
        self.library.shut()
        self.close_project()

    def _in_demo(self) -> bool:
        return self.workspace is not None and projects.is_demo(self.workspace.project.path)

    def _choose_project(self) -> None:
        name, _ = QFileDialog.getOpenFileName(
            self, "Open a project", "", f"Projects (*{projects.SUFFIX});;All files (*)"
        )
        if name:
            self.open_path(Path(name))

    def _build_menus(self) -> None:
        def add(menu: QMenu, text: str, keys: str, act: Callable[[], object]) -> QAction:
            self._actions.append(action := menu.addAction(text))
            action.setShortcut(QKeySequence(keys))
            action.triggered.connect(lambda: act())
            return action

        def add_for_project(menu: QMenu, text: str, keys: str, act: Callable[[Workspace, Tasks], object]) -> None:
            self._project_actions.append(
                add(menu, text, keys, lambda: self.workspace and self.tasks and act(self.workspace, self.tasks))
            )

        def add_choices[T](menu: QMenu, choices: dict[str, T], chosen: T, choose: Callable[[T], object]) -> None:
            group = QActionGroup(self)
            for text, value in choices.items():
                action = group.addAction(add(menu, text, "", functools.partial(choose, value)))
                action.setCheckable(True)
                action.setChecked(value == chosen)

        file, study, privacy, view, help_ = map(
            self.menuBar().addMenu, ("&File", "&Study", "&Privacy", "&View", "&Help")
        )
        add(file, "&New project…", "Ctrl+N", self.new_project)
        add(file, "&Open…", "Ctrl+O", self._choose_project)
        add_for_project(file, "&Import posts…", "Ctrl+I", lambda workspace, _: workspace.import_chosen.emit())
        add_for_project(file, "Import a &folder…", "", lambda _, tasks: tasks.imports.choose_folder())
        add_for_project(file, "Import a &roster…", "", lambda _, tasks: tasks.imports.choose_roster())
        add_for_project(file, "Import questionnaire &scores…", "", lambda _, tasks: tasks.imports.choose_scores())
        add_for_project(file, "Imports, and &undo…", "", lambda _, tasks: tasks.imports.show_history())
        file.addSeparator()
        add_for_project(file, "&Export…", "Ctrl+E", lambda _, tasks: tasks.export())
        add_for_project(file, "Write a re&port…", "Ctrl+P", lambda _, tasks: tasks.report())
        file.addSeparator()
        add_for_project(file, "&Close project", "Ctrl+W", lambda *_: self.close_project())
        add(file, "&Quit", "Ctrl+Q", self.close)

        add_for_project(study, "&Label posts", "Ctrl+L", lambda _, tasks: tasks.runs.go_on())
        add_for_project(study, "&New run…", "Ctrl+R", lambda _, tasks: tasks.runs.new_run())
        add_for_project(study, "&Teach the small model…", "Ctrl+T", lambda _, tasks: tasks.runs.teach())
        add_for_project(study, "&Pause or cancel the job", "Ctrl+.", lambda workspace, _: workspace.jobs.stop())
        add_for_project(study, "&Score against gold labels", "", lambda _, tasks: tasks.evaluate())
        add_for_project(study, "Sp&lit a job into packets…", "", lambda _, tasks: tasks.review.split())
        add_for_project(study, "&Merge packets…", "", lambda _, tasks: tasks.review.merge())
        add_for_project(study, "Si&gnatures of change…", "", lambda _, tasks: tasks.mind.signatures())
        shared_task = study.addMenu("&CLPsych")
        add_for_project(shared_task, "&Cross-validate by timeline…", "", lambda _, tasks: tasks.mind.cross_validate())
        add_for_project(shared_task, "&Export a submission…", "", lambda _, tasks: tasks.mind.export_submission())
        add_for_project(shared_task, "&Score a submission…", "", lambda _, tasks: tasks.mind.score_submission())

        add_for_project(privacy, "&Lock now", "Ctrl+K", lambda *_: self.lock())
        waits = {"After 5 minutes": 5, "After 15 minutes": 15, "After an hour": 60, "Never": 0}
        add_choices(privacy.addMenu("Lock when &idle"), waits, settings.idle_minutes(), settings.set_idle_minutes)
        add_for_project(privacy, "Change the &passphrase…", "", lambda _, tasks: tasks.privacy.change_passphrase())
        add_for_project(privacy, "&Remember the key", "", lambda _, tasks: tasks.privacy.remember_key())
        add_for_project(privacy, "&Forget the key", "", lambda _, tasks: tasks.privacy.forget_key())
        privacy.addSeparator()
        add_for_project(privacy, "&Back up…", "", lambda _, tasks: tasks.privacy.back_up())
        add_for_project(privacy, "&Erase a person…", "", lambda _, tasks: tasks.privacy.erase())
        add_for_project(privacy, "&Audit log…", "", lambda _, tasks: tasks.privacy.show_log())
        switch = having(
            privacy.addAction("&Offline: allow no downloads"), checkable=True, enabled=not settings.offline.fixed()
        )
        switch.setChecked(settings.offline.is_on())
        switch.triggered.connect(settings.offline.switch)

        for number, name in enumerate(PAGES[:-1]):
            add_for_project(view, name, f"Ctrl+{number + 1}", lambda w, _, number=number: w.pages.setCurrentRow(number))  # type: ignore[misc]
        add(view, PAGES[-1], f"Ctrl+{len(PAGES)}", self.show_models)
        add_for_project(view, "&Search the posts", "Ctrl+F", lambda workspace, _: workspace.focus_search())
        view.addSeparator()
        add_choices(
            view.addMenu("&Appearance"),
            {name: name for name in theme.APPEARANCES},
            settings.appearance(),
            theme.set_appearance,
        )

        add(help_, "&Check this computer…", "", lambda: DoctorDialog(self).open())
        add(help_, "&About", "", lambda: message(self, "About", f"{TITLE} {__version__}\n\n{DISCLAIMER}").open())
