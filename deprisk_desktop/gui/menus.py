"""The menu bar."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from deprisk_desktop import __version__
from deprisk_desktop.domain.wording import DISCLAIMER, TITLE
from deprisk_desktop.gui import theme
from deprisk_desktop.gui.dialogs.doctor import DoctorDialog
from deprisk_desktop.gui.tasks import Tasks
from deprisk_desktop.gui.widgets.basics import having, message
from deprisk_desktop.gui.workspace import PAGES, Workspace
from deprisk_desktop.study import settings

if TYPE_CHECKING:
    from deprisk_desktop.gui.main_window import MainWindow


class Menus:
    def __init__(self, window: MainWindow) -> None:
        self._window, self.actions, self._of_project = window, list[QAction](), list[QAction]()
        file, study, privacy, view, help_ = map(
            window.menuBar().addMenu, ("&File", "&Study", "&Privacy", "&View", "&Help")
        )
        self._add(file, "&New project…", "Ctrl+N", window.new_project)
        self._add(file, "&Open…", "Ctrl+O", window.choose_project)
        self._for_project(file, "&Import posts…", "Ctrl+I", lambda workspace, _: workspace.import_chosen.emit())
        self._for_project(file, "Import a &folder…", "", lambda _, tasks: tasks.imports.choose_folder())
        self._for_project(file, "Import a &roster…", "", lambda _, tasks: tasks.imports.choose_roster())
        self._for_project(file, "Import questionnaire &scores…", "", lambda _, tasks: tasks.imports.choose_scores())
        self._for_project(file, "Imports, and &undo…", "", lambda _, tasks: tasks.imports.show_history())
        file.addSeparator()
        self._for_project(file, "&Export…", "Ctrl+E", lambda _, tasks: tasks.export())
        self._for_project(file, "Write a re&port…", "Ctrl+P", lambda _, tasks: tasks.report())
        file.addSeparator()
        self._for_project(file, "&Close project", "Ctrl+W", lambda *_: window.close_project())
        self._add(file, "&Quit", "Ctrl+Q", window.close)

        self._for_project(study, "&Label posts", "Ctrl+L", lambda _, tasks: tasks.runs.go_on())
        self._for_project(study, "&New run…", "Ctrl+R", lambda _, tasks: tasks.runs.new_run())
        self._for_project(study, "&Teach the small model…", "Ctrl+T", lambda _, tasks: tasks.runs.teach())
        self._for_project(study, "&Pause or cancel the job", "Ctrl+.", lambda workspace, _: workspace.jobs.stop())
        self._for_project(study, "&Score against gold labels", "", lambda _, tasks: tasks.evaluate())
        self._for_project(study, "Sp&lit a job into packets…", "", lambda _, tasks: tasks.review.split())
        self._for_project(study, "&Merge packets…", "", lambda _, tasks: tasks.review.merge())
        self._for_project(study, "Si&gnatures of change…", "", lambda _, tasks: tasks.mind.signatures())
        shared_task = study.addMenu("&CLPsych")
        self._for_project(shared_task, "&Cross-validate by timeline…", "", lambda _, tasks: tasks.mind.cross_validate())
        self._for_project(shared_task, "&Export a submission…", "", lambda _, tasks: tasks.mind.export_submission())
        self._for_project(shared_task, "&Score a submission…", "", lambda _, tasks: tasks.mind.score_submission())

        self._for_project(privacy, "&Lock now", "Ctrl+K", lambda *_: window.lock())
        waits = {"After 5 minutes": 5, "After 15 minutes": 15, "After an hour": 60, "Never": 0}
        self._choices(privacy.addMenu("Lock when &idle"), waits, settings.idle_minutes(), settings.set_idle_minutes)
        self._for_project(privacy, "Change the &passphrase…", "", lambda _, tasks: tasks.privacy.change_passphrase())
        self._for_project(privacy, "&Remember the key", "", lambda _, tasks: tasks.privacy.remember_key())
        self._for_project(privacy, "&Forget the key", "", lambda _, tasks: tasks.privacy.forget_key())
        privacy.addSeparator()
        self._for_project(privacy, "&Back up…", "", lambda _, tasks: tasks.privacy.back_up())
        self._for_project(privacy, "&Erase a person…", "", lambda _, tasks: tasks.privacy.erase())
        self._for_project(privacy, "&Audit log…", "", lambda _, tasks: tasks.privacy.show_log())
        switch = having(
            privacy.addAction("&Offline: allow no downloads"), checkable=True, enabled=not settings.offline.fixed()
        )
        switch.setChecked(settings.offline.is_on())
        switch.triggered.connect(settings.offline.switch)

        for number, name in enumerate(PAGES[:-1]):
            self._for_project(view, name, f"Ctrl+{number + 1}", functools.partial(_turn_to, number))
        self._add(view, PAGES[-1], f"Ctrl+{len(PAGES)}", window.show_models)
        self._for_project(view, "&Search the posts", "Ctrl+F", lambda workspace, _: workspace.focus_search())
        view.addSeparator()
        self._choices(
            view.addMenu("&Appearance"),
            {name: name for name in theme.APPEARANCES},
            settings.appearance(),
            theme.set_appearance,
        )

        self._add(help_, "&Check this computer…", "", lambda: DoctorDialog(window).open())
        self._add(
            help_, "&About", "", lambda: message(window, "About", f"{TITLE} {__version__}\n\n{DISCLAIMER}").open()
        )

    def enable(self, unlocked: bool, project: bool) -> None:
        for action in (*self._window.menuBar().actions(), *self.actions):  # each, or its keys would still work
            action.setEnabled(unlocked and (project or action not in self._of_project))

    def _add(self, menu: QMenu, text: str, keys: str, act: Callable[[], object]) -> QAction:
        self.actions.append(action := menu.addAction(text))
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: act())
        return action

    def _for_project(self, menu: QMenu, text: str, keys: str, act: Callable[[Workspace, Tasks], object]) -> None:
        window = self._window
        self._of_project.append(
            self._add(
                menu, text, keys, lambda: window.workspace and window.tasks and act(window.workspace, window.tasks)
            )
        )

    def _choices[T](self, menu: QMenu, choices: dict[str, T], chosen: T, choose: Callable[[T], object]) -> None:
        group = QActionGroup(menu)
        for text, value in choices.items():
            action = group.addAction(self._add(menu, text, "", functools.partial(choose, value)))
            action.setCheckable(True)
            action.setChecked(value == chosen)


def _turn_to(page: int, workspace: Workspace, _: Tasks) -> None:
    workspace.pages.setCurrentRow(page)
