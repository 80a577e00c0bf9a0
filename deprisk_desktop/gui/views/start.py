"""The first screen."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QWidget

from deprisk_desktop.domain.wording import DISCLAIMER
from deprisk_desktop.gui.theme import icon
from deprisk_desktop.gui.widgets.basics import LIST_ROW_HEIGHT, STRETCH, button, column, frame, having, label, row
from deprisk_desktop.study import settings


class StartView(QWidget):
    new_chosen, open_chosen, demo_chosen, models_chosen = Signal(), Signal(), Signal(), Signal()
    recent_chosen = Signal(object)  # a Path

    def __init__(self) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(icon("app").pixmap(56, 56))
        self.demo = button("Try the demo", self.demo_chosen.emit)
        actions = row(
            button("New project…", self.new_chosen.emit, "primary"),
            button("Open…", self.open_chosen.emit),
            self.demo,
            STRETCH,
            button("Models", self.models_chosen.emit, "link"),
        )
        self.recent = having(QListWidget(), accessibleName="Recent projects")
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.itemClicked.connect(self._open_recent)
        self.recent.itemActivated.connect(self._open_recent)
        self._recent_card = frame(column(label("Recent projects", "heading"), self.recent, margin=14))
        lead = (
            "Label social-media posts for signs of depression, follow each person over time, and read the words "
            "behind every score. Your posts stay on this computer, in one encrypted file."
        )
        page = frame(
            column(
                STRETCH,
                row(logo, label("DepRisk Desktop", "display"), STRETCH, spacing=16),
                label(lead, "lead", wrap=True),
                actions,
                label("Or drop a table, a dump, an archive or a folder of posts anywhere in this window.", "muted"),
                self._recent_card,
                STRETCH,
                label(f"{DISCLAIMER} DepRisk is not for decisions about anyone’s care.", "muted", wrap=True),
                spacing=18,
                margin=24,
            ),
            "page",
        )
        page.setFixedWidth(660)
        self.setLayout(row(STRETCH, page, STRETCH))

    def refresh(self) -> None:
        paths = settings.recent_projects()
        self.recent.clear()
        for path in paths:
            item = QListWidgetItem(f"{path.stem}   —   {path.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
            item.setSizeHint(QSize(0, LIST_ROW_HEIGHT))
        self.recent.setFixedHeight(LIST_ROW_HEIGHT * len(paths))
        self._recent_card.setVisible(bool(paths))

    def _open_recent(self, item: QListWidgetItem) -> None:
        self.recent_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))
