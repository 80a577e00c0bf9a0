"""A page that shows its content or, when there is none, says what to do next."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QStackedWidget, QWidget

from deprisk_desktop.gui.widgets.basics import STRETCH, column, frame, label, row


class OrEmpty(QStackedWidget):
    def __init__(self, content: QWidget, actions: QLayout | None = None) -> None:
        super().__init__()
        self.title, self._advice = label(role="title"), label(role="lead", wrap=True)
        self._advice.setFixedWidth(440)
        for words in (self.title, self._advice):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        notice = column(STRETCH, self.title, row(STRETCH, self._advice, STRETCH), actions or row(), STRETCH, spacing=12)
        self.addWidget(frame(notice, "page"))
        self.addWidget(content)

    def show_content(self) -> None:
        self.setCurrentIndex(1)

    def show_empty(self, title: str, advice: str) -> None:
        self.title.setText(title)
        self._advice.setText(advice)
        self.setCurrentIndex(0)
