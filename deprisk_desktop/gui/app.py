"""Start the window."""

import signal
import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from deprisk_desktop.domain.wording import TITLE
from deprisk_desktop.gui import theme
from deprisk_desktop.gui.main_window import MainWindow
from deprisk_desktop.gui.widgets.basics import show_error

FONT_PIXELS = 13


class _Application(QApplication):
    file_opened = Signal(object)  # the Path

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # how macOS passes on a double click
            self.file_opened.emit(Path(event.file()))
        return super().event(event)


def style(app: QApplication) -> None:
    app.setApplicationName(TITLE)
    app.setStyle("Fusion")
    app.setWindowIcon(theme.icon("app"))
    font = app.font()
    font.setPixelSize(FONT_PIXELS)
    app.setFont(font)
    theme.apply_theme()
    app.styleHints().colorSchemeChanged.connect(theme.apply_theme)


def run(path: Path | None, passphrase: str | None) -> None:
    app = _Application(sys.argv[:1])
    style(app)
    window = MainWindow()
    window.resize(QSize(1366, 820).boundedTo(app.primaryScreen().availableSize()))
    window.show()
    app.file_opened.connect(lambda opened: window.receive([opened]) if window.acceptDrops() else None)
    if path:
        window.open_path(path, passphrase)
    sys.excepthook = lambda _, error, __: show_error(window, error)  # a traceback could quote a post
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # every write is a transaction, so Ctrl+C may simply end it
    app.exec()
