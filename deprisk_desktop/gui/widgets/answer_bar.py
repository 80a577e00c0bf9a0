"""One question's answer for a post, with its probability. Choosing it shows its own evidence."""

import math
import textwrap

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from deprisk_desktop.domain.schemes import Kind, Question
from deprisk_desktop.domain.wording import capitalised
from deprisk_desktop.gui.theme import colours
from deprisk_desktop.gui.widgets.basics import tooltip

HEIGHT = 23
WIDTH = 300
TITLE_WIDTH = 176
FIGURE_WIDTH = 44


class AnswerBar(QAbstractButton):
    def __init__(self, question: Question) -> None:
        super().__init__()
        self.question = question
        self._answer, self._probability = 0.0, math.nan
        self.setCheckable(True)
        self.setFixedHeight(HEIGHT)
        self.setMinimumWidth(WIDTH - 14)  # with room for a scroll bar
        weight = f"Its weight in the severity is {question.weight}." * bool(question.weight)
        self.setToolTip(tooltip(textwrap.fill(f"{question.definition or question.title} {weight}", 80)))

    def show_answer(self, answer: float, probability: float, has_evidence: bool) -> None:
        """The probability is that of a yes, or of the option given."""
        self._answer, self._probability = answer, probability
        self.setEnabled(has_evidence)
        self.setCursor(Qt.CursorShape.PointingHandCursor if has_evidence else Qt.CursorShape.ArrowCursor)
        self.setText(f"{self.question.title}: {self.question.say(answer)} {self._percent()}".strip())
        self.update()

    def _percent(self) -> str:
        """Rounded down, so that a no never reads 50%."""
        return "" if math.isnan(self._probability) else f"{min(int(self._probability * 100), 99)}%"

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, area = colours(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        yes_no, said = self.question.kind == Kind.YES_NO, self.question.say(self._answer)
        strong = bool(self._answer) or not yes_no
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(palette.accent if self.hasFocus() else Qt.GlobalColor.transparent))
            painter.setBrush(QColor(palette.selection if self.isChecked() else palette.card))
            painter.drawRoundedRect(area, 5, 5)

            if yes_no:
                track = QRectF(TITLE_WIDTH, area.center().y() - 3, area.width() - TITLE_WIDTH - FIGURE_WIDTH, 6)
                filled = QRectF(track)
                filled.setWidth(track.width() * (self._answer if math.isnan(self._probability) else self._probability))
                colour = palette.flag if self.question.flag else palette.accent
                painter.setPen(Qt.PenStyle.NoPen)
                for shape, fill in ((track, palette.border), (filled, colour if strong else palette.muted)):
                    painter.setBrush(QColor(fill))
                    painter.drawRoundedRect(shape, 3, 3)

            font = painter.font()
            font.setWeight(QFont.Weight.DemiBold if strong else QFont.Weight.Normal)
            painter.setFont(font)
            painter.setPen(QColor(palette.text if strong else palette.muted))
            area.adjust(5, 0, -5, 0)
            words = self.question.title if yes_no else f"{self.question.title}: {said}"
            if self.question.optional:  # the answer is what tells, and so is what must not be cut
                words = f"{capitalised(said)} ({self.question.title.lower()})"
            room = TITLE_WIDTH - 8 if yes_no else int(area.width()) - FIGURE_WIDTH
            cut = Qt.TextElideMode.ElideRight if self.question.optional else Qt.TextElideMode.ElideMiddle
            middle, figure = Qt.AlignmentFlag.AlignVCenter, self._percent() or said * yes_no
            painter.drawText(area, middle, painter.fontMetrics().elidedText(words, cut, room))
            painter.drawText(area, middle | Qt.AlignmentFlag.AlignRight, figure)
