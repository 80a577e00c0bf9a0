"""Where a person codes: the text, the codebook with its definitions, and a key for each label."""

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton, QScrollArea, QTextEdit, QWidget

from deprisk_desktop.domain.samples import LONGEST_NOTE, Card, Code
from deprisk_desktop.domain.schemes import Kind, Question
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import STRETCH, button, column, frame, having, label, row, show_error
from deprisk_desktop.study import coding, settings
from deprisk_desktop.study.coding import Session

MOST_TOGGLES = 9
VEIL = "The text is veiled. Press Space to read it."
FINISHED = "That was the last one, and all is saved. Thank you."
_Key = Qt.Key


def _choices(question: Question) -> dict[str, tuple[int, str, str]]:
    """By what is typed: the answer, its name and its definition."""
    if question.kind == Kind.YES_NO:
        return {"1": (1, "Yes", ""), "0": (0, "No", "")}
    if question.kind == Kind.NUMERIC:
        return {str(value): (value, "", "") for value in question.values}
    return {str(n + 1 - question.optional): (n, o.name, o.definition) for n, o in enumerate(question.options)}


class CodingDesk(QWidget):
    """Yes/no questions are toggled, and Enter saves them. Any other codebook is answered a question at a time."""

    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.session: Session | None = None
        self.saving = Lane(self)
        self._title, self.count, self._hint = label(role="heading"), label(role="muted"), label(role="muted", wrap=True)
        self.text, self.beside = (
            having(
                QTextEdit(readOnly=True, undoRedoEnabled=False), accessibleName=name, focusPolicy=Qt.FocusPolicy.NoFocus
            )
            for name in ("The text to code", "What it goes with")
        )
        self._beside_card, self.feedback = frame(column(self.beside, margin=12)), label(role="problem", wrap=True)
        self._keys, self._buttons = (
            having(QScrollArea(widgetResizable=True), focusPolicy=Qt.FocusPolicy.NoFocus),
            list[QPushButton](),
        )
        self._keys.setFixedWidth(380)
        self.note = having(QLineEdit(placeholderText="A note (N)", maxLength=LONGEST_NOTE), accessibleName="A note")
        self.note.returnPressed.connect(self.setFocus, Qt.ConnectionType.QueuedConnection)
        self.flag = QCheckBox("Flag for the supervisor (F)")
        self.veil = having(QCheckBox("Veil the text (V)"), checked=settings.veiled())
        self.veil.toggled.connect(self._set_veil)
        self._undo, self._next = button("Undo (U)", self.undo), button("Save (Enter)", self._enter, "primary")
        self._cannot = button("Cannot code (C)", lambda: self._commit(None))
        for control in (self.flag, self.veil, self._undo, self._next, self._cannot):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # each has its key, which needs the focus here
        reading = column(row(self._beside_card, frame(column(self.text, margin=12))), self.feedback)
        middle = row(reading, column(self._keys, self._hint, grow=self._keys), spacing=12, grow=reading)
        top = row(
            self._title, self.count, STRETCH, self.veil, button("Take a break (Esc)", self.closed.emit), spacing=14
        )
        self.setLayout(
            column(
                top, middle, row(self.note, self.flag, self._cannot, self._undo, self._next), spacing=12, grow=middle
            )
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Coding: press an answer’s number")

    def begin(self, session: Session) -> None:
        self.session, self._questions = session, session.scheme.questions
        self._toggles = 1 < len(self._questions) <= MOST_TOGGLES and all(q.kind == Kind.YES_NO for q in self._questions)
        self._title.setText(session.title)
        self._laid_out: int | None = None
        self._show_card()
        self.setFocus()

    def shut(self) -> None:
        self.saving.close(finish=True)

    def undo(self) -> None:
        """The last key or, at a fresh card, the last card."""
        if not (session := self.session):
            return
        if not self._step and not self._answers.any() and not self._waiting and session.place:
            session.place -= 1
            self._save(session, None)
        self._show_card() if self._step <= 1 or self._waiting else self._ask(self._step - 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, bar = event.key(), (self.beside if self._card.beside else self.text).verticalScrollBar()
        keys = {
            _Key.Key_Return: self._enter, _Key.Key_Enter: self._enter, _Key.Key_Escape: self.closed.emit,
            _Key.Key_U: self.undo, _Key.Key_Backspace: self.undo, _Key.Key_C: self._cannot.click,
            _Key.Key_F: self.flag.toggle, _Key.Key_V: self.veil.toggle, _Key.Key_N: self.note.setFocus,
            _Key.Key_Space: lambda: self._show_text(veiled=False),
            _Key.Key_Down: lambda: bar.setValue(bar.value() + 60), _Key.Key_Up: lambda: bar.setValue(bar.value() - 60),
        }  # fmt: skip
        held = event.isAutoRepeat() and key not in (_Key.Key_Down, _Key.Key_Up)  # it would code a post unread
        if (
            held
            or self.note.hasFocus()
            or event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
        ):
            event.accept()
        elif key in keys:
            keys[_Key(key)]()
        elif event.text() and event.text() in "-0123456789":
            self._type(self._typed + event.text())
        else:
            super().keyPressEvent(event)

    @property
    def _open(self) -> bool:
        """Whether there is a card to answer, in sight."""
        return bool(self.session and self.session.place < len(self.session.items)) and not (
            self._veiled or self._waiting
        )

    def _show_card(self) -> None:
        assert self.session
        place, items = self.session.place, self.session.items
        self._card = self.session.card(items[place]) if place < len(items) else Card(FINISHED)
        self._answers, self._waiting = np.zeros(len(self._questions), np.float32), False
        self.count.setText(f"{place:,} of {len(items):,} done")
        self.note.clear()
        self.flag.setChecked(False)
        self.feedback.hide()
        self._beside_card.setVisible(bool(self._card.beside))
        self._cannot.setEnabled(place < len(items))
        self._next.setText("Save (Enter)")
        self._next.setVisible(self._toggles and place < len(items))
        self._show_text(self.veil.isChecked() and place < len(items))
        self._ask(0)

    def _show_text(self, veiled: bool) -> None:
        self._veiled = veiled
        for box, text in (
            (self.text, VEIL if veiled else self._card.text),
            (self.beside, "" if veiled else self._card.beside),
        ):
            if box.toPlainText() != text:
                box.setPlainText(text)

    def _set_veil(self, veil: bool) -> None:
        settings.set_veiled(veil)
        self._show_text(veil)

    def _ask(self, step: int) -> None:
        self._step, self._typed, question = step, "", self._questions[step]
        self._answers[step:] = 0
        if self._laid_out != step:
            self._laid_out = step
            if self._toggles:
                self._offered = {str(n + 1): (n, q.title, q.definition) for n, q in enumerate(self._questions)}
                self._lay_out([])
            else:
                self._offered = _choices(question)
                self._lay_out([label(question.title, "heading"), label(question.definition, "muted", wrap=True)])
        for each in self._buttons:
            each.setChecked(False)
        self._hint.setText(
            "Press each number that applies, and then Enter." if self._toggles else "Press the answer’s number."
        )

    def _lay_out(self, heading: list[QWidget]) -> None:
        self._buttons, items = [], [*heading]
        for keys, (_, name, definition) in list(self._offered.items())[:30]:
            choice = button(f"{keys}    {name}".replace("&", "&&"), lambda keys=keys: self._take(keys), "choice")  # type: ignore[misc]
            self._buttons.append(having(choice, checkable=self._toggles, focusPolicy=Qt.FocusPolicy.NoFocus))
            items += [choice, *[label(definition, "definition", wrap=True)] * bool(definition)]
        if old := self._keys.takeWidget():
            old.deleteLater()  # one of its buttons may have been what was clicked
        self._keys.setWidget(frame(column(*items, STRETCH, spacing=2), "page"))

    def _type(self, keys: str) -> None:
        """A number is taken as soon as no longer one could be meant."""
        fitting = [each for each in self._offered if each.startswith(keys)]
        self._typed = keys if fitting else ""
        if fitting == [keys]:
            self._take(keys)
        elif fitting:
            self._hint.setText(f"{keys}… Type the rest, or Enter.")

    def _take(self, keys: str) -> None:
        value, self._typed = self._offered[keys][0], ""
        if self._toggles:
            self._answers[value] = self._answers[value] != self._open
            self._buttons[value].setChecked(bool(self._answers[value]))
        elif self._open:
            self._answers[self._step] = value
            self._ask(self._step + 1) if self._step + 1 < len(self._questions) else self._commit(self._answers)

    def _enter(self) -> None:
        if self._waiting:
            self._commit(None)
        elif self._typed in self._offered:
            self._take(self._typed)
        elif self._toggles and self._open:
            self._commit(self._answers)

    def _commit(self, answers: np.ndarray | None) -> None:
        assert self.session
        session = self.session
        if self._card.key is not None and not self._waiting:
            self._waiting = True
            self.feedback.setText(coding.feedback(session.scheme, answers, self._card.key))
            self.feedback.show()
            self._next.setText("Next (Enter)")
            self._next.show()
        else:
            self._save(session, Code(answers, self.note.text().strip(), self.flag.isChecked()))
            session.place += 1
            self._show_card()

    def _save(self, session: Session, code: Code | None) -> None:
        place, item = session.place, session.items[session.place]

        def failed(error: BaseException) -> None:
            if self.session is session and place < session.place:
                session.place = place
                self._show_card()
            show_error(self, error)

        self.saving.request(object(), lambda: session.save(item, code), lambda _: None, failed)
