"""Drives the real widgets, offscreen, as a user would."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QPushButton

LEFT = Qt.MouseButton.LeftButton


class User:
    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def dialog(self, kind):
        def shown():
            return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

        self.wait(shown)
        (dialog,) = shown()
        if hasattr(dialog, "lane"):
            self.wait(lambda: dialog.lane.idle)
        return dialog

    def click(self, widget, **where):
        assert widget.isVisible()
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, LEFT, **where)

    def press(self, parent, text):
        (found,) = (each for each in parent.findChildren(QPushButton) if each.text() == text and each.isVisible())
        self.click(found)

    def pick(self, box, text):
        assert box.findText(text) >= 0
        box.setCurrentIndex(box.findText(text))
        box.activated.emit(box.currentIndex())

    def settle(self):
        self.wait(lambda: self.window.workspace)
        space = self.window.workspace
        for _ in range(2):  # drawing starts a moment after reading ends
            self.qtbot.wait(40)
            self.wait(
                lambda: (
                    space.snapshot
                    and not space.jobs.busy
                    and space.reading.idle
                    and space.drawing.idle
                    and space.finding.idle
                )
            )
        return space

    def click_mark(self, canvas, number):
        left, top, right, bottom = canvas.boxes[number]
        self.click(canvas, pos=QPoint(round((left + right) / 2), round((top + bottom) / 2)))
        self.settle()


def highlighted(panel):
    block, found = panel.text.document().begin(), []
    while block.isValid():
        found += [part.fragment().text() for part in block if part.fragment().charFormat().toolTip()]
        block = block.next()
    return found
