"""One figure with its note, over its table; or the reason that it cannot be made."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSplitter

from deprisk_desktop.domain.errors import DepRiskError, explain
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import TextTable, column, frame, having
from deprisk_desktop.gui.widgets.chart_card import ChartCard
from deprisk_desktop.gui.widgets.empty_state import OrEmpty
from deprisk_desktop.reports.figures import Chart
from deprisk_desktop.reports.intervals import figure

MOST_ROWS = 300
PIXELS_AN_INCH = 44  # of a printed figure's height, at the least


class FigurePage(OrEmpty):
    posts_chosen = Signal(object)  # a Listing

    def __init__(self, reading: Lane, drawing: Lane) -> None:
        split = QSplitter(Qt.Orientation.Vertical, handleWidth=12, childrenCollapsible=False)
        super().__init__(split)
        self._reading, self.card, self.table = (
            reading,
            ChartCard(drawing, long_caption=True),
            TextTable("The figure’s data"),
        )
        self.card.canvas.chosen.connect(self.posts_chosen)
        scroll = having(QScrollArea(widgetResizable=True), accessibleName="Chart")
        scroll.setWidget(self.card)
        split.addWidget(scroll)
        split.addWidget(frame(column(self.table, margin=6)))
        split.setSizes([420, 140])
        split.setStretchFactor(0, 1)

    def work_out(self, make: Callable[[], Chart], trouble: str) -> None:
        """`trouble` heads any reason that `make` gives."""

        def refused(error: BaseException) -> None:
            self.show_empty(trouble, explain(error)) if isinstance(error, DepRiskError) else self._reading.failed.emit(
                error
            )

        self._reading.request(self, make, self._show, refused)

    def _show(self, chart: Chart) -> None:
        header, *rows = chart.table[: MOST_ROWS + 1]
        self.card.show_chart(chart)
        self.card.canvas.setMinimumHeight(round(PIXELS_AN_INCH * chart.print_height))
        self.table.fill(
            [str(name).replace("_", " ").capitalize() for name in header], [list(map(figure, row)) for row in rows]
        )
        self.show_content()
