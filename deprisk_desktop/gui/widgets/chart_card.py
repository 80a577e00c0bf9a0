"""A chart in the window: drawn in the background, with values on hover, posts on a click, and a Save button."""

import functools
import re
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QToolTip, QWidget

from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.theme import colours
from deprisk_desktop.gui.widgets.basics import STRETCH, ask_save_path, button, column, label, row, tooltip
from deprisk_desktop.reports import figures
from deprisk_desktop.reports.figures import Chart, Picture

REACH_PIXELS = 12
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


class ChartCard(QFrame):
    saved = Signal(object)  # the Path

    def __init__(self, lane: Lane, *actions: QWidget, long_caption: bool = False) -> None:
        super().__init__()
        self.setObjectName("card")
        self._lane = lane
        self.canvas = ChartCanvas(lane)
        self._title, self._caption = label(role="heading"), label(role="muted", wrap=long_caption)
        self._caption.setMinimumWidth(1)
        heading = row(
            self._title,
            *[self._caption] * (not long_caption),
            STRETCH,
            *actions,
            button("Save…", self._ask_and_save, "link"),
        )
        self.setLayout(
            column(heading, self.canvas, *[self._caption] * long_caption, margin=12, spacing=4, grow=self.canvas)
        )

    def show_chart(self, chart: Chart) -> None:
        self._title.setText(chart.title)
        self._caption.setText(chart.caption)
        self.canvas.show_chart(chart)

    def save(self, path: Path) -> None:
        if chart := self.canvas.chart:
            self._lane.request(path, lambda: figures.save(chart, path), lambda _: self.saved.emit(path))

    def _ask_and_save(self) -> None:
        name = re.sub(r"\W+", "-", self._title.text().lower())
        if path := ask_save_path(self, "Save the chart, or its data", Path.home() / name, figures.FORMATS):
            self.save(path)


class ChartCanvas(QWidget):
    chosen = Signal(object)  # what the mark leads to

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self.chart: Chart | None = None  # the one on screen, which `boxes` belong to
        self.boxes = np.empty((0, 4))
        self._lane = lane
        self._wanted: Chart | None = None
        self._asked: tuple[Chart | None, object] = None, None  # the last drawing, which need not be made again
        self._image = QImage()
        self._pointed: int | None = None
        self._ringed: object = None
        self._soon = QTimer(self, singleShot=True, interval=15)
        self._soon.timeout.connect(self._redraw)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(260, 170)

    def show_chart(self, chart: Chart) -> None:
        self._wanted = chart
        self.setAccessibleName(f"{chart.title}. Arrow keys move between values, and Enter opens the posts.")
        self._soon.start()

    def ring(self, leads_to: object) -> None:
        """Circle the mark that leads there."""
        self._ringed = leads_to
        self.update()

    def event(self, event: QEvent) -> bool:
        kinds = QEvent.Type
        if event.type() in (kinds.Resize, kinds.Show, kinds.StyleChange, kinds.DevicePixelRatioChange):
            self._soon.start()
        elif event.type() in (kinds.Leave, kinds.FocusOut):
            self._point_at(None)
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            marks = self.chart.marks if self.chart and self._ringed is not None else ()
            alike = [n for n, mark in enumerate(marks) if mark.leads_to == self._ringed]
            ringed = min(alike, key=lambda n: type(marks[n].leads_to) is not type(self._ringed), default=None)
            for number, colour in ((self._pointed, colours().accent), (ringed, colours().text)):
                if number is not None:
                    painter.setPen(QPen(QColor(colour), 1.4))
                    box = self._box(number)
                    pad = 0 if box.height() else 8
                    painter.drawRoundedRect(box.adjusted(-pad, -pad, pad, pad), pad or 3, pad or 3)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._nearest(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._open(self._nearest(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := _STEPS.get(Qt.Key(event.key()))) and len(self.boxes):
            self._point_at(0 if self._pointed is None else (self._pointed + step) % len(self.boxes))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._open(self._pointed)
        else:
            super().keyPressEvent(event)

    def _redraw(self) -> None:
        if (chart := self._wanted) and self.isVisible():
            scale, font = self.devicePixelRatioF(), self.fontInfo().family()
            look = colours(), self.width(), self.height(), scale, font
            if chart is not self._asked[0] or look != self._asked[1]:
                self._asked, work = (chart, look), functools.partial(figures.render, chart, *look)
                self._lane.request(self, work, lambda picture: self._drawn(chart, picture, scale))

    def _drawn(self, chart: Chart, picture: Picture, scale: float) -> None:
        if len(picture.boxes) != len(self.boxes):
            self._pointed = None
        height, width, _ = picture.pixels.shape
        self._image = QImage(picture.pixels.data, width, height, QImage.Format.Format_RGBA8888).copy()
        self._image.setDevicePixelRatio(scale)
        self.chart, self.boxes = chart, picture.boxes
        self.update()

    def _box(self, number: int) -> QRectF:
        left, top, right, bottom = self.boxes[number]
        return QRectF(QPointF(left, top), QPointF(right, bottom))

    def _nearest(self, place: QPointF) -> int | None:
        point = np.array([place.x(), place.y()])
        distances = np.hypot(*(point.clip(self.boxes[:, :2], self.boxes[:, 2:]) - point).T)
        return int(distances.argmin()) if distances.min(initial=np.inf) <= REACH_PIXELS else None

    def _point_at(self, number: int | None) -> None:
        if number == self._pointed:
            return
        self._pointed = number
        text = "" if number is None or not self.chart else self.chart.marks[number].text
        place = self.rect().center() if number is None else self._box(number).center().toPoint()
        QToolTip.showText(self.mapToGlobal(place), text and tooltip(text), self)
        self.setAccessibleDescription(text)
        self.setCursor(Qt.CursorShape.PointingHandCursor if text else Qt.CursorShape.ArrowCursor)
        self.update()

    def _open(self, number: int | None) -> None:
        if self.chart and number is not None and self.chart.marks[number].leads_to is not None:
            self.chosen.emit(self.chart.marks[number].leads_to)
