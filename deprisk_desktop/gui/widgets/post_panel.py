"""One post: its band, its emotions with their probabilities, and the sentences behind them."""

import math

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QAbstractButton, QFrame, QTextEdit

from deprisk_desktop.domain.posts import iso_day, post_name
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.schemes import Question
from deprisk_desktop.gui.theme import colours
from deprisk_desktop.gui.widgets.badges import Badge, BadgeLabel
from deprisk_desktop.gui.widgets.basics import STRETCH, button, column, having, label, row
from deprisk_desktop.study import browsing
from deprisk_desktop.study.projects import Project


class PostPanel(QFrame):
    person_chosen = Signal(int)

    def __init__(self, project: Project, *, wide: bool = False) -> None:
        """A wide panel is part of a person's page: it has the emotions beside the text, and no link to the person."""
        super().__init__()
        self.setObjectName("card")
        self._project, self._wide = project, wide
        self._shown: tuple[int, Run | None, str] | None = None
        self._person = 0
        self.badge, self.bars = BadgeLabel(), list[EmotionBar]()
        self._about, self._hint = label(role="muted"), label(role="muted", wrap=True)
        self._about.setMinimumWidth(1)
        self._to_person = button("Timeline", lambda: self.person_chosen.emit(self._person), "link")
        self.text = having(
            QTextEdit(readOnly=True, tabChangesFocus=True, undoRedoEnabled=False), accessibleName="The post"
        )
        self.text.document().setDocumentMargin(0)
        self._bar_list = column(spacing=0)
        heading = row(self.badge, self._to_person, grow=self.badge)
        reading = column(heading, self._about, self.text, grow=self.text)
        if wide:
            self.setLayout(
                row(reading, column(self._bar_list, self._hint, STRETCH), margin=14, spacing=16, grow=reading)
            )
        else:
            self.setLayout(column(reading, self._bar_list, self._hint, margin=14, grow=reading))

    def show_post(self, results: Results, number: int) -> None:
        post, badge = int(results.post[number]), Badge.of(results, number)
        shown = (post, results.run, str(badge))
        if shown == self._shown:  # a refresh must not disturb someone who is reading
            return
        self._shown, self._person = shown, int(results.person[number])
        self._post = browsing.read_post(self._project, results.run, post)
        names = results.names
        community, day = names.communities.get(int(results.community[number])), iso_day(results.time[number])
        self._about.setText(
            "  ·  ".join(filter(None, (names.people.get(self._person), community, day, post_name(post))))
        )
        self._to_person.setVisible(bool(self._person) and not self._wide)
        self.badge.show_badge(badge)
        self._make_bars(results.scheme.questions)
        for bar, answer, probability in zip(
            self.bars, results.answers[number], results.probabilities[number], strict=True
        ):
            bar.show_answer(answer, probability, bar.question.name in self._post.rating.evidence)
            bar.setVisible(badge.band >= 0)
        self._highlight(None)

    def _make_bars(self, questions: tuple[Question, ...]) -> None:
        if tuple(bar.question for bar in self.bars) != questions:
            for bar in self.bars:
                bar.deleteLater()
            self.bars = [EmotionBar(question) for question in questions]
            for bar in self.bars:
                bar.clicked.connect(lambda checked, bar=bar: self._highlight(bar if checked else None))
                self._bar_list.addWidget(bar)

    def _highlight(self, only: "EmotionBar | None") -> None:
        text, evidence = self._post.text, self._post.rating.evidence
        self.text.setCurrentCharFormat(QTextCharFormat())
        self.text.setPlainText(text)
        cursor = QTextCursor(self.text.document())
        cursor.beginEditBlock()
        cursor.select(QTextCursor.SelectionType.Document)
        airy = QTextBlockFormat()
        airy.setLineHeight(135, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        cursor.mergeBlockFormat(airy)

        reasons: dict[tuple[int, int], list[Question]] = {}
        for bar in sorted(self.bars, key=lambda bar: bar.question.flag):  # so that a flag's colour is laid last
            bar.setChecked(bar is only)
            for span in evidence.get(bar.question.name, ()) if only in (None, bar) else ():
                reasons[span] = [*reasons.pop(span, ()), bar.question]
        for (start, end), questions in reasons.items():
            style = QTextCharFormat()
            style.setBackground(QColor(colours().flag_evidence if questions[-1].flag else colours().evidence))
            style.setToolTip(", ".join(question.title for question in questions))
            cursor.setPosition(_qt_offset(text, start))
            cursor.setPosition(_qt_offset(text, end), QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(style)
        cursor.endEditBlock()

        flagged = [span for span, questions in reasons.items() if questions[-1].flag]
        cursor.setPosition(_qt_offset(text, min(flagged or reasons, default=(0, 0))[1]))
        self.text.setTextCursor(cursor)  # brings the evidence into view
        self._hint.setText("Choose an emotion to see its own evidence." if len(evidence) > 1 else "")

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self._shown:
            self._highlight(None)
        super().changeEvent(event)


class EmotionBar(QAbstractButton):
    def __init__(self, question: Question) -> None:
        super().__init__()
        self.question = question
        self._yes, self._probability = False, math.nan
        self.setCheckable(True)
        self.setFixedHeight(23)
        self.setMinimumWidth(290)
        self.setToolTip(f"{question.definition}\nIt adds {question.weight} to the severity at 50% or more.")

    def show_answer(self, answer: float, probability: float, has_evidence: bool) -> None:
        self._yes, self._probability = answer == 1, probability
        self.setEnabled(has_evidence)
        self.setCursor(Qt.CursorShape.PointingHandCursor if has_evidence else Qt.CursorShape.ArrowCursor)
        self.setText(f"{self.question.title}: {'yes' if self._yes else 'no'}, {self._figure()}")
        self.update()

    def _figure(self) -> str:
        if math.isnan(self._probability):
            return "yes" if self._yes else "no"
        return f"{min(int(self._probability * 100), 99)}%"  # rounded down, so that a no never reads 50%

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, area = colours(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(palette.accent if self.hasFocus() else Qt.GlobalColor.transparent))
            painter.setBrush(QColor(palette.selection if self.isChecked() else palette.card))
            painter.drawRoundedRect(area, 5, 5)

            track = QRectF(160, area.center().y() - 3, area.width() - 204, 6)
            filled = QRectF(track)
            filled.setWidth(track.width() * (self._yes if math.isnan(self._probability) else float(self._probability)))
            strong = palette.flag if self.question.flag else palette.accent
            painter.setPen(Qt.PenStyle.NoPen)
            for shape, colour in ((track, palette.border), (filled, strong if self._yes else palette.muted)):
                painter.setBrush(QColor(colour))
                painter.drawRoundedRect(shape, 3, 3)

            font = painter.font()
            font.setWeight(QFont.Weight.DemiBold if self._yes else QFont.Weight.Normal)
            painter.setFont(font)
            painter.setPen(QColor(palette.text if self._yes else palette.muted))
            area.adjust(5, 0, -5, 0)
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, self.question.title)
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, self._figure())


def _qt_offset(text: str, offset: int) -> int:
    """Qt counts UTF-16 units, so an emoji is two."""
    return len(text[:offset].encode("utf-16-le")) // 2
