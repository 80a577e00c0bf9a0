"""One post: its band, its answers with their probabilities, and the sentences behind them."""

import math
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QColor, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QScrollArea, QTextEdit

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.posts import iso_day, post_name
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.schemes import Kind, Question
from deprisk_desktop.gui.theme import colours
from deprisk_desktop.gui.widgets import answer_bar
from deprisk_desktop.gui.widgets.answer_bar import AnswerBar
from deprisk_desktop.gui.widgets.badges import Badge, BadgeLabel
from deprisk_desktop.gui.widgets.basics import STRETCH, button, column, frame, having, label, row, tooltip
from deprisk_desktop.study import browsing, evidence
from deprisk_desktop.study.browsing import ShownPost
from deprisk_desktop.study.projects import Project

MOST_BARS = 10  # in sight at once


class PostPanel(QFrame):
    person_chosen = Signal(int)
    evidence_wanted, evidence_due = Signal(object, int), Signal(object, int)  # the Run, and the post

    def __init__(self, project: Project, *, wide: bool = False) -> None:
        """A wide panel is part of a person's page: it has the answers beside the text, and no link to the person."""
        super().__init__()
        self.setObjectName("card")
        self._project, self._wide = project, wide
        self._shown: tuple[int, Run | None, str] | None = None
        self._quoted: Sequence[str] = ()
        self._person = 0
        self.badge, self.bars = BadgeLabel(), list[AnswerBar]()
        self._about, self._hint = label(role="muted"), label(role="muted", wrap=True)
        self._about.setMinimumWidth(1)
        self._to_person = button("Timeline", lambda: self.person_chosen.emit(self._person), "link")
        self.text = having(
            QTextEdit(readOnly=True, tabChangesFocus=True, undoRedoEnabled=False), accessibleName="The post"
        )
        self.text.document().setDocumentMargin(0)
        self.find_evidence = button("Find the words behind these answers", self._ask_for_evidence, "link")
        self._bar_list = column(spacing=0)
        self._answers = having(
            QScrollArea(widgetResizable=True), minimumWidth=answer_bar.WIDTH, accessibleName="Answers"
        )
        self._answers.setWidget(frame(column(self._bar_list, STRETCH, spacing=0), "answers"))
        answers = column(self._answers, self._hint, row(self.find_evidence, STRETCH))
        heading = row(self.badge, self._to_person, grow=self.badge)
        reading = column(heading, self._about, self.text, grow=self.text)
        if wide:
            self._hint.hide()
            self.setLayout(row(reading, column(answers, spacing=0), margin=14, spacing=16, grow=reading))
        else:
            self.setLayout(column(reading, answers, margin=14, grow=reading))

    def show_post(self, results: Results, number: int, quoted: Sequence[str] = ()) -> None:
        """Any of the `quoted` words that the post holds are highlighted too."""
        post, badge = int(results.post[number]), Badge.of(results, number)
        if results.scheme.is_mind and badge.band >= 0:
            ways = results.take(slice(number, number + 1)).changes[0] if results.person[number] else ()
            turns = (name for name, way in zip(mind.CHANGES, ways, strict=False) if abs(way) > 0)
            badge = replace(badge, text=f"{results.measure.title}: {badge.text}", flag=", ".join(turns).capitalize())
        shown = (post, results.run, str(badge))
        if shown == self._shown and not quoted:  # a refresh must not disturb someone who is reading
            return
        self._quoted = quoted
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
        self._labels = results.scheme.labels
        self._show_answers(results.run)
        if results.run and evidence.can_find(results.run, self._post.rating) and evidence.is_quick(results.run):
            self.find_evidence.hide()
            self.evidence_due.emit(results.run, post)

    def show_evidence(self, run: Run, post: int, found: ShownPost) -> None:
        """If that post is still the one shown."""
        if self._shown and self._shown[:2] == (post, run):
            self._post = found
            self._show_answers(run)

    def _show_answers(self, run: Run | None) -> None:
        rating = self._post.rating
        self._answers.setVisible(rating.answers is not None)
        self.find_evidence.setVisible(evidence.can_find(run, rating))
        chances = [] if rating.probabilities is None else rating.probabilities.tolist()
        by_answer = {
            (label.question, label.value): chance for label, chance in zip(self._labels, chances, strict=False)
        }
        for number, answer in enumerate(() if rating.answers is None else rating.answers.tolist()):
            question = self.bars[number].question
            self.bars[number].setVisible(shown := not (math.isnan(answer) or (question.optional and not answer)))
            if not shown:
                continue
            chance = by_answer.get((number, 1 if question.kind == Kind.YES_NO else answer), math.nan)
            self.bars[number].show_answer(answer, chance, question.name in rating.evidence)
        self._highlight(None)

    def _ask_for_evidence(self) -> None:
        assert self._shown
        self.evidence_wanted.emit(self._shown[1], self._shown[0])

    def _make_bars(self, questions: tuple[Question, ...]) -> None:
        if tuple(bar.question for bar in self.bars) != questions:
            for bar in self.bars:
                bar.deleteLater()
            self.bars = [AnswerBar(question) for question in questions]
            for bar in self.bars:
                bar.clicked.connect(lambda checked, bar=bar: self._highlight(bar if checked else None))
                self._bar_list.addWidget(bar)
            self._answers.setMaximumHeight(height := min(len(questions), MOST_BARS) * answer_bar.HEIGHT)
            self._answers.setMinimumHeight(min(height, (3 if self._wide else 8) * answer_bar.HEIGHT))

    def _highlight(self, only: AnswerBar | None) -> None:
        text, spans = self._post.text, self._post.rating.evidence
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
            for span in spans.get(bar.question.name, ()) if only in (None, bar) else ():
                reasons[span] = [*reasons.pop(span, ()), bar.question]
        quoted = [
            (start, start + len(words)) for words in self._quoted if not only and (start := text.find(words)) >= 0
        ]
        for start, end in [*reasons, *quoted]:
            questions, style = reasons.get((start, end), []), QTextCharFormat()
            style.setBackground(
                QColor(colours().flag_evidence if questions and questions[-1].flag else colours().evidence)
            )
            style.setToolTip(tooltip(", ".join(question.title for question in questions) or "Quoted in the summary"))
            style.setFontWeight(QFont.Weight.DemiBold if (start, end) in quoted else QFont.Weight.Normal)
            cursor.setPosition(_qt_offset(text, start))
            cursor.setPosition(_qt_offset(text, end), QTextCursor.MoveMode.KeepAnchor)
            cursor.mergeCharFormat(style)
        if self._post.conversation:
            cursor.movePosition(QTextCursor.MoveOperation.End)
            (quiet := QTextCharFormat()).setForeground(QColor(colours().muted))
            cursor.insertText(f"\n\nThe conversation. Others’ words are not rated.\n{self._post.conversation}", quiet)
        cursor.endEditBlock()

        flagged = [span for span, questions in reasons.items() if questions[-1].flag]
        cursor.setPosition(_qt_offset(text, min(quoted or flagged or reasons, default=(0, 0))[1]))
        self.text.setTextCursor(cursor)  # brings the evidence into view
        self._hint.setText("Choose an answer to see its own evidence." if len(spans) > 1 else "")

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self._shown:
            self._highlight(None)
        super().changeEvent(event)


def _qt_offset(text: str, offset: int) -> int:
    """Qt counts UTF-16 units, so an emoji is two."""
    return len(text[:offset].encode("utf-16-le")) // 2
