"""The study at a glance."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QWidget

from deprisk_desktop.analysis.overview import Overview, overview
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.schemes import Kind
from deprisk_desktop.domain.wording import capitalised, counted, percent, shortened
from deprisk_desktop.gui.lanes import Lane
from deprisk_desktop.gui.widgets.basics import STRETCH, column, frame, having, label, row
from deprisk_desktop.gui.widgets.chart_card import ChartCard
from deprisk_desktop.gui.widgets.empty_state import OrEmpty
from deprisk_desktop.reports import charts
from deprisk_desktop.reports.figures import Chart
from deprisk_desktop.reports.time_charts import trend_chart


class Tile(QFrame):
    def __init__(self, role: str = "figure") -> None:
        super().__init__()
        self.setObjectName("card")
        self.title, self.figure, self.note = label(role="muted"), label(role=role), label(role="muted", wrap=True)
        self.setLayout(column(self.title, self.figure, self.note, STRETCH, margin=12, spacing=1))

    def show_figure(self, title: str, figure: str, note: str) -> None:
        for widget, text in ((self.title, title), (self.figure, figure), (self.note, note)):
            widget.setText(text)


class OverviewView(QWidget):
    posts_chosen = Signal(object)  # a Selection

    def __init__(self, reading: Lane, drawing: Lane) -> None:
        super().__init__()
        self._reading = reading
        self._results: Results | None = None
        self.tiles = [Tile(), Tile(), Tile(), Tile("flag")]
        self.cards = [ChartCard(drawing) for _ in range(4)]
        self._grid = having(QGridLayout(), spacing=12)
        self._grid.setContentsMargins(0, 0, 0, 0)
        for card in self.cards:
            card.canvas.chosen.connect(self.posts_chosen)
        self.charts = OrEmpty(frame(self._grid, "page"))
        tiles = row(*self.tiles, spacing=12)
        for number in range(len(self.tiles)):
            tiles.setStretch(number, 1)
        scroll = having(QScrollArea(widgetResizable=True), accessibleName="Charts")
        scroll.setWidget(frame(column(tiles, self.charts, margin=16, spacing=12, grow=self.charts), "page"))
        self.setLayout(column(scroll))
        self._place([True] * len(self.cards))

    def show_results(self, results: Results) -> None:
        if results is not self._results:
            self._results = results
            self._reading.request(self, lambda: _prepare(results), self._show)

    def _show(self, prepared: tuple[Overview, list[Chart | None]]) -> None:
        figures, drawn = prepared
        scheme = figures.scheme
        people = counted(figures.people, "person", "people") if figures.people else "no named authors"
        causes = ", ".join(f"{number:,} {cause}" for cause, number in figures.not_rated.items())
        flagged = f"{counted(figures.flagged, 'post')}, {counted(figures.flagged_people, 'person', 'people')}"
        flagged = flagged if figures.flagged_people else counted(figures.flagged, "post")
        for tile, words in zip(
            self.tiles,
            (
                ("Posts", f"{figures.posts:,}", f"by {people}"),
                ("Rated", f"{figures.rated:,}", f"left out: {causes}" if causes else "every post"),
                _headline(figures),
                (
                    shortened(scheme.flag_title, 32),
                    percent(figures.flagged, figures.rated),
                    flagged if figures.rated else "",
                ),
            ),
            strict=True,
        ):
            tile.show_figure(*words)
        self.tiles[-1].setVisible(bool(scheme.flag_title))
        if not figures.rated:
            self.charts.show_empty(
                "Nothing is rated yet",
                "Charts appear here as the posts are labelled. The bar below starts and follows that job.",
            )
            return
        self._place([chart is not None for chart in drawn])
        for card, chart in zip(self.cards, drawn, strict=True):
            if chart:
                card.show_chart(chart)
        bars = len(figures.bands), len(scheme.labels), 2 + min(len(figures.communities), charts.MOST_COMMUNITIES)
        for card, count in zip(self.cards, bars, strict=False):
            card.canvas.setMinimumHeight(max(170, 14 + 18 * count))
        self.charts.show_content()

    def _place(self, present: list[bool]) -> None:
        """Two by two; a chart whose neighbour has no data takes the whole row."""
        for number, card in enumerate(self.cards):
            alone = not present[number ^ 1]
            self._grid.addWidget(card, number // 2, 0 if alone else number % 2, 1, 2 if alone else 1)
            self._grid.setColumnStretch(number % 2, 1)
            card.setVisible(present[number])


def _headline(figures: Overview) -> tuple[str, str, str]:
    """The gravest band or, of options in no order, the commonest."""
    measure = figures.measure
    number = measure.gravest_band if measure.ordered else int(figures.bands.argmax())
    name, posts = measure.bands[number].name, figures.bands[number]
    title = {Kind.YES_NO: measure.title}.get(measure.kind, name if measure.named_ranges else f"{measure.title}: {name}")
    note = counted(posts, "post") + f" scoring {measure.band_range(number)}" * measure.named_ranges
    return shortened(capitalised(title), 32), percent(posts, figures.rated), note if figures.rated else ""


def _prepare(results: Results) -> tuple[Overview, list[Chart | None]]:
    figures = overview(results)
    if not figures.rated:
        return figures, []
    return figures, [
        charts.bands_chart(figures),
        charts.labels_chart(figures) if figures.scheme.labels and len(figures.scheme.questions) > 1 else None,
        charts.communities_chart(figures) if figures.communities else None,
        trend_chart(figures) if figures.trend else None,
    ]
