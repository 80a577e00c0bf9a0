"""Everyone in a list, and one person's posts over time."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QSplitter, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from deprisk_desktop.analysis.people import People, people
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.schemes import Kind
from deprisk_desktop.domain.wording import shortened
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.theme import colours
from deprisk_desktop.gui.widgets.array_table import ArrayTable, Column, Index, ranks
from deprisk_desktop.gui.widgets.basics import column, frame
from deprisk_desktop.gui.widgets.chart_card import ChartCard
from deprisk_desktop.gui.widgets.empty_state import OrEmpty
from deprisk_desktop.gui.widgets.post_panel import PostPanel
from deprisk_desktop.reports.figures import Chart
from deprisk_desktop.reports.time_charts import timeline_chart
from deprisk_desktop.study.projects import Project

SPARK_POINTS = 40


@dataclass(frozen=True)
class Sparkline:
    heights: np.ndarray  # from 0 to 1

    @classmethod
    def of(cls, everyone: People, row: int) -> "Sparkline":
        """A long timeline is thinned to its peaks, so that a one-post crisis stays in sight."""
        timeline = everyone.timeline(row)
        scores, lowest, highest = timeline.score[timeline.rated], timeline.measure.lowest, timeline.measure.highest
        starts = np.linspace(0, len(scores), min(len(scores), SPARK_POINTS), endpoint=False, dtype=int)
        return cls((np.maximum.reduceat(scores, starts) - lowest) / (highest - lowest))

    def __str__(self) -> str:
        return "Post by post"


class SparklineDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        heights, area = index.data(Qt.ItemDataRole.UserRole).heights, QRectF(option.rect).adjusted(8, 5, -8, -6)
        across = np.linspace(area.left(), area.right(), len(heights))
        points = [QPointF(x, area.bottom() - area.height() * float(y)) for x, y in zip(across, heights, strict=True)]
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours().accent), 1.3))
        painter.drawPolyline(points)
        for last in points[-1:]:
            painter.setBrush(QColor(colours().accent))
            painter.drawEllipse(last, 1.5, 1.5)
        painter.restore()


def _figure(value: float, say: Callable[[float], str] = "{:,.0f}".format) -> str:
    return "–" if np.isnan(value) else say(value)


COLUMNS = (
    Column("Person", 92, lambda p, n: str(p.pseudonym[n]), lambda p: ranks(p.person, p.ordered.names.people)),
    Column("Severity", 0, Sparkline.of, lambda p: p.mean, SparklineDelegate),
    Column("Posts", 60, lambda p, n: _figure(p.posts[n]), lambda p: p.posts),
    Column("Mean", 66, lambda p, n: _figure(p.mean[n], p.ordered.measure.say_mean), lambda p: p.mean),
    Column("Peak", 72, lambda p, n: _figure(p.peak[n], p.ordered.measure.say_value), lambda p: p.peak),
    Column("Most often", 0, lambda p, n: _figure(p.usual[n], p.ordered.measure.say_value), lambda p: p.usual),
    Column("Flag", 76, lambda p, n: _figure(p.flagged[n]), lambda p: p.flagged),
)
SPARKLINE, MEAN, PEAK, USUAL, FLAG = 1, 3, 4, 5, 6


class PeopleView(QWidget):
    def __init__(self, project: Project, reading: Lane, drawing: Lane) -> None:
        super().__init__()
        self._reading = reading
        self._results: Results | None = None
        self._timeline: Results | None = None
        self._post: int | None = None
        self.everyone: People | None = None
        self.wanted: int | None = None  # the person to choose at the next listing

        self.table = ArrayTable("People", COLUMNS, MEAN, Qt.SortOrder.DescendingOrder)
        self.table.sort_changed.connect(self._list_from_top)
        self.table.row_chosen.connect(self._prepare_person)
        self.card, self.panel = ChartCard(drawing), PostPanel(project, wide=True)
        self.card.canvas.setMinimumHeight(110)  # this page does not scroll
        self.card.canvas.chosen.connect(self._open_post)

        person = QSplitter(Qt.Orientation.Vertical, handleWidth=12, childrenCollapsible=False)
        person.addWidget(self.card)
        person.addWidget(self.panel)
        person.setSizes([340, 250])
        split = QSplitter(handleWidth=12, childrenCollapsible=False)
        split.addWidget(frame(column(self.table, margin=6)))
        split.addWidget(person)
        split.setSizes([480, 670])
        self.body = OrEmpty(split)
        self.setLayout(column(self.body, margin=16))

    def show_results(self, results: Results) -> None:
        self._results, sort = results, self.table.sorter()
        self._reading.request(self, lambda: (everyone := people(results), sort(everyone)), self._show)

    def _list_from_top(self) -> None:
        self.table.clear_choice()
        if self._results is not None:
            self.show_results(self._results)

    def _show(self, found: tuple[People, np.ndarray]) -> None:
        self.everyone, order = found
        self._fit_columns(self.everyone.ordered)
        wanted, self.wanted = self.wanted, None
        self.table.show_rows(self.everyone, order, self.everyone.person, wanted)
        if len(order):
            self.body.show_content()
        else:
            self.body.show_empty(
                "These posts name no authors", "To follow people over time, import a file with an author column."
            )

    def _fit_columns(self, results: Results) -> None:
        measure, flag = results.measure, results.scheme.flag_title
        ordered, yes_no = measure.ordered, measure.kind == Kind.YES_NO
        shown = {SPARKLINE: ordered, MEAN: ordered, PEAK: ordered and not yes_no, USUAL: not ordered, FLAG: bool(flag)}
        for number, visible in shown.items():
            self.table.setColumnHidden(number, not visible)
        self.table.retitle(SPARKLINE, shortened(measure.title, 18))
        self.table.retitle(MEAN, "Share" if yes_no else "Mean")
        self.table.retitle(FLAG, textwrap.fill(flag, 9, max_lines=2, placeholder="…"))

    def _prepare_person(self, row: int) -> None:
        assert self.everyone is not None
        timeline, name = self.everyone.timeline(row), str(self.everyone.pseudonym[row])
        self._reading.request(
            self.card, lambda: timeline_chart(timeline, name), lambda c: self._show_person(timeline, c)
        )

    def _show_person(self, timeline: Results, chart: Chart) -> None:
        self._timeline = timeline
        self.card.show_chart(chart)
        gravest = timeline.post[np.nan_to_num(timeline.score + timeline.flagged / 2, nan=-np.inf).argmax()]
        self._open_post(self._post if self._post is not None and self._post in timeline.post else int(gravest))

    def _open_post(self, post: int) -> None:
        if self._timeline is not None and post in self._timeline.post:
            self._post = post
            self.card.canvas.ring(post)
            self.panel.show_post(self._timeline, int(np.flatnonzero(self._timeline.post == post)[0]))
