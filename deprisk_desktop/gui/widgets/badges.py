"""A band, always as a word on its colour, with the flag that no band may hide."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from deprisk_desktop.domain.measures import Measure
from deprisk_desktop.domain.ratings import NOT_ANNOTATED, UNTOUCHED
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.wording import capitalised, shortened
from deprisk_desktop.gui.theme import colours
from deprisk_desktop.reports.palette import ink_on

HEIGHT = 20


@dataclass(frozen=True)
class Badge:
    measure: Measure
    band: int  # -1 for a post that is not rated
    text: str
    flag: str

    @classmethod
    def of(cls, results: Results, row: int) -> Badge:
        band, measure = int(results.band[row]), results.measure
        if band < 0:
            cause = results.not_rated[row] or NOT_ANNOTATED
            return cls(measure, band, cause.capitalize() if cause in UNTOUCHED else f"Not rated: {cause}", "")
        text = shortened(capitalised(measure.say(results.score[row])), 22)
        questions = zip(results.scheme.questions, results.answers[row], strict=True)
        return cls(measure, band, text, ", ".join(q.title for q, answer in questions if q.flag and answer == 1))

    def __str__(self) -> str:
        return f"{self.text}, {self.flag}" if self.flag else self.text

    def paint(self, painter: QPainter, area: QRectF) -> None:
        palette = colours()
        painter.save()
        painter.setClipRect(area)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        font = painter.font()
        font.setPixelSize(12)
        painter.setFont(font)
        pills = [(self.text, palette.window, palette.muted)]
        if self.band >= 0:
            fill = palette.bands(self.measure)[self.band]
            pills = [(self.text, fill, ink_on(fill))]
        if self.flag:
            pills.append((self.flag, palette.flag, palette.card))
        left = area.left()
        for text, fill, ink in pills:
            pill = QRectF(
                left, area.center().y() - HEIGHT / 2, painter.fontMetrics().horizontalAdvance(text) + 16, HEIGHT
            )
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(fill))
            painter.drawRoundedRect(pill, HEIGHT / 2, HEIGHT / 2)
            painter.setPen(QColor(ink))
            painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, text)
            left = pill.right() + 4
        painter.restore()


class BadgeDelegate(QStyledItemDelegate):
    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        index.data(Qt.ItemDataRole.UserRole).paint(painter, QRectF(option.rect.adjusted(8, 0, 0, 0)))


class BadgeLabel(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.badge: Badge | None = None
        self.setMinimumSize(200, HEIGHT + 2)

    def show_badge(self, badge: Badge) -> None:
        self.badge = badge
        self.setAccessibleName(str(badge))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.badge:
            with QPainter(self) as painter:
                self.badge.paint(painter, QRectF(self.rect()))
