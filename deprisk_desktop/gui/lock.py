"""Lock the window, on demand or when nobody has touched it. A running job goes on behind it."""

import functools
import time

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QWindow
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QToolTip, QWidget

from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import STRETCH, button, column, frame, having, label, row
from deprisk_desktop.study import projects, settings
from deprisk_desktop.study.projects import Project

_TOUCHES = {QEvent.Type.KeyPress, QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove, QEvent.Type.Wheel}


class IdleWatch(QObject):
    idle = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.touched = time.time()  # the wall clock, which runs on while a laptop sleeps
        self.timer = QTimer(self, interval=2000)
        self.timer.timeout.connect(self._look)
        self.timer.start()
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.focusWindowChanged.connect(self._watch)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _TOUCHES:
            self._look()
            self.touched = time.time()
        return False

    def _watch(self, window: QWindow | None) -> None:
        """Input comes through the window, so the widgets' own events need no filter."""
        if window:
            window.installEventFilter(self)

    def _look(self) -> None:
        if (seconds := time.time() - self.touched) > 60 and 0 < 60 * settings.idle_minutes() < seconds:
            self.touched = time.time()
            self.idle.emit()


class LockPage(QWidget):
    opened, left = Signal(), Signal()

    def __init__(self) -> None:
        super().__init__()
        self.project: Project | None = None
        self.lane, self._hidden = Lane(self), list[QDialog]()
        self.passphrase = having(
            QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText="Passphrase"), accessibleName="Passphrase"
        )
        self.passphrase.returnPressed.connect(self._try)
        self.words = label(role="muted", wrap=True)
        actions = row(button("Unlock", self._try, "primary"), button("Close the project", self.left.emit), STRETCH)
        page = frame(
            column(STRETCH, label("Locked", "display"), self.words, self.passphrase, actions, STRETCH, spacing=14),
            "page",
        )
        page.setFixedWidth(400)
        self.setLayout(row(STRETCH, page, STRETCH))
        self._sweep = QTimer(self, interval=30)  # a job that ends may open a dialog
        self._sweep.timeout.connect(self._hide_dialogs)

    def lock(self, project: Project) -> None:
        self.project = project
        self.words.setText(f"Type the passphrase of {project.path.stem}. Any job goes on meanwhile.")
        QToolTip.hideText()
        self._hide_dialogs()
        self._sweep.start()
        self.passphrase.setFocus()

    def release(self) -> list[QDialog]:
        """Returns the dialogs that it hid."""
        self._sweep.stop()
        self.passphrase.clear()
        self.project, self._hidden, hidden = None, [], self._hidden
        return [dialog for dialog in self.window().findChildren(QDialog) if dialog in hidden]

    def _hide_dialogs(self) -> None:
        if popup := QApplication.activePopupWidget():
            popup.close()
        for dialog in self.window().findChildren(QDialog):
            if dialog.isVisible():
                dialog.hide()
                self._hidden.append(dialog)

    def _try(self) -> None:
        def answer(right: bool) -> None:
            self.passphrase.selectAll()
            self.opened.emit() if right else self.words.setText("That is the wrong passphrase. Check Caps Lock.")

        if project := self.project:
            self.lane.request(self, functools.partial(projects.opens, project, self.passphrase.text()), answer)
