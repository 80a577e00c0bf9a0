"""Everyone in a list, beside the page of the one who is chosen."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QSplitter, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from deprisk_desktop.analysis.people import People, people
from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.schemes import Kind
from deprisk_desktop.domain.wording import shortened
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.theme import colours
from deprisk_desktop.gui.views.person import PersonPage
from deprisk_desktop.gui.widgets.array_table import ArrayTable, Column, Index, ranks
from deprisk_desktop.gui.widgets.basics import column, frame
from deprisk_desktop.gui.widgets.empty_state import OrEmpty
from deprisk_desktop.study.projects import Project

SPARK_POINTS = 40


@dataclass(frozen=True)
class Sparkline:
    heights: np.ndarray  # from 0 to 1

    @classmethod
    def of(cls, everyone: People, row: int) -> Sparkline:
        """A long timeline is thinned to its peaks, so that a one-post crisis stays in sight."""
        timeline = everyone.timeline(row)
        scores, lowest, highest = timeline.score[timeline.rated], timeline.measure.lowest, timeline.measure.highest
        starts = np.linspace(0, len(scores), min(len(scores), SPARK_POINTS), endpoint=False, dtype=int)
        return cls((timeline.measure.gravest.reduceat(scores, starts) - lowest) / (highest - lowest))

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
    Column(
        "Person",
        92,
        lambda p, n: p.results.names.people[p.person[n]],
        lambda p: ranks(p.person, p.results.names.people),
    ),
    Column("Severity", 0, Sparkline.of, lambda p: p.mean, SparklineDelegate, least=40),
    Column("Posts", 60, lambda p, n: _figure(p.posts[n]), lambda p: p.posts),
    Column("Mean", 64, lambda p, n: _figure(p.mean[n], p.results.measure.say_mean), lambda p: p.mean),
    Column("Peak", 72, lambda p, n: _figure(p.peak[n], p.results.measure.say_value), lambda p: p.peak),
    Column("Most often", 0, lambda p, n: _figure(p.usual[n], p.results.measure.say_value), lambda p: p.usual),
    Column("Flag", 64, lambda p, n: _figure(p.flagged[n]), lambda p: p.flagged),
)
SPARKLINE, POSTS, MEAN, PEAK, USUAL, FLAG = range(1, 7)


class PeopleView(QWidget):
    def __init__(self, project: Project, reading: Lane, drawing: Lane) -> None:
        super().__init__()
        self._reading = reading
        self._results: Results | None = None
        self._layout = False, False
        self.runs: list[Run] = []
        self.scope = Scope()  # of the filters
        self.everyone: People | None = None
        self.wanted: int | None = None  # the person to choose at the next listing

        self.table = ArrayTable("People", COLUMNS, MEAN, Qt.SortOrder.DescendingOrder)
        self.table.sort_changed.connect(self._list_from_top)
        self.table.row_chosen.connect(self._prepare_person)
        self.page = PersonPage(project, reading, drawing)
        self._split = split = QSplitter(handleWidth=12, childrenCollapsible=False)
        split.addWidget(frame(column(self.table, margin=6)))
        split.addWidget(self.page)
        split.setSizes([480, 670])
        self.body = OrEmpty(split)
        self.setLayout(column(self.body, margin=16))

    def show_results(self, results: Results) -> None:
        self._arrange(results)
        self._results, sort = results, self.table.sorter()
        self._reading.request(self, lambda: (everyone := people(results), sort(everyone)), self._show)

    def _arrange(self, results: Results) -> None:
        """The gravest come first, and the list makes room for a summary."""
        (was_positive, was_narrow), header = self._layout, self.table.horizontalHeader()
        self._layout = positive, narrow = results.measure.positive, any(run.scheme.is_mind for run in self.runs)
        if positive != was_positive:
            with QSignalBlocker(header):
                header.setSortIndicator(MEAN, Qt.SortOrder.AscendingOrder if positive else Qt.SortOrder.DescendingOrder)
        if narrow != was_narrow:
            self._split.setSizes([300, 850] if narrow else [480, 670])

    def _list_from_top(self) -> None:
        self.table.clear_choice()
        if self._results is not None:
            self.show_results(self._results)

    def _show(self, found: tuple[People, np.ndarray]) -> None:
        self.everyone, order = found
        self._fit_columns(self.everyone.results)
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
        wide = not self._layout[1]
        shown = {
            SPARKLINE: ordered,
            POSTS: wide,
            MEAN: ordered,
            PEAK: ordered and wide and not yes_no,
        }
        shown |= {USUAL: not ordered, FLAG: bool(flag)}
        for number, visible in shown.items():
            self.table.setColumnHidden(number, not visible)
        self.table.retitle(SPARKLINE, shortened(measure.title, 18) * wide)
        self.table.retitle(PEAK, measure.gravest_title)
        self.table.retitle(MEAN, "Share" if yes_no else "Mean")
        self.table.retitle(FLAG, textwrap.fill(flag, 9, max_lines=2, placeholder="…"))

    def _prepare_person(self, row: int) -> None:
        assert self.everyone is not None
        self.page.show_person(self.everyone.timeline(row), self.scope)
