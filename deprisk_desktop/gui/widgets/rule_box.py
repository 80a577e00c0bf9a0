"""Define a person's score. Every box in a project's window shows and sets the same rule."""

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from deprisk_desktop.domain.participants import STATISTICS, PersonRule
from deprisk_desktop.gui.widgets.basics import choose, combo, label, number_box, offer, row


class SharedRule(QObject):
    changed = Signal()
    rule = PersonRule()


class RuleBox(QWidget):
    def __init__(self, shared: SharedRule) -> None:
        super().__init__()
        self._shared = shared
        self.statistic, self.least = combo("A person’s score", self._set, 7), number_box("Fewest posts", 1, 9999)
        offer(self.statistic, [(name.capitalize(), name) for name in STATISTICS])
        self.least.setKeyboardTracking(False)
        self.setLayout(row(self.statistic, label("of at least", "muted"), self.least, label("posts", "muted")))
        self._show()
        self.least.valueChanged.connect(self._set)
        shared.changed.connect(self._show)

    def _set(self) -> None:
        self._shared.rule = PersonRule(self.statistic.currentData(), self.least.value())
        self._shared.changed.emit()

    def _show(self) -> None:
        choose(self.statistic, self._shared.rule.statistic)
        with QSignalBlocker(self.least):
            self.least.setValue(self._shared.rule.min_posts)
