"""Draw estimates with their intervals, and put figures into words."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from deprisk_desktop.domain.results import Listing
from deprisk_desktop.domain.wording import shortened
from deprisk_desktop.reports.figures import Mark
from deprisk_desktop.reports.palette import Palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_SERIES = 6
SHAPES = "osD^vP"  # so that series differ without colour too


class Point(NamedTuple):
    row: int
    series: int
    value: float
    low: float
    high: float
    text: str
    posts: Listing | None


class IntervalPlot:
    """A row for each thing, and in it a point with its interval for each series."""

    def __init__(
        self, rows: Sequence[str], series: Sequence[str], points: Sequence[Point], axis: str, shares: bool = False
    ) -> None:
        self._rows, self._series, self._axis, self._scale = rows, series, axis, 100 if shares else 1
        self._points = [point for point in points if not math.isnan(point.value)]
        self.reference: float | None = None
        self.colours: Callable[[Palette], Sequence[str]] = lambda palette: palette.series(len(series))

    @property
    def inches(self) -> float:
        return min(9.0, 1.3 + len(self._rows) * max(0.28, 0.09 * len(self._series) + 0.12))

    def marks(self) -> list[Mark]:
        return [
            Mark((self._scale * point.value, self._place(point)) * 2, point.text, point.posts) for point in self._points
        ]

    def draw(self, axes: Axes, palette: Palette) -> None:
        drawn = []
        for number, colour in enumerate(self.colours(palette)):
            own = [point for point in self._points if point.series == number]
            y, (value, low, high) = (
                list(map(self._place, own)),
                self._scale * np.array([p[2:5] for p in own]).reshape(-1, 3).T,
            )
            axes.hlines(y, low, high, colour, linewidth=1.4)
            drawn += axes.plot(value, y, SHAPES[number % len(SHAPES)], color=colour, markersize=4.5, clip_on=False)
        stripes(axes, palette, self._rows)
        if self.reference is not None:
            axes.axvline(self.reference, color=palette.muted, linewidth=0.8)
        axes.set_xlabel(self._axis)
        if self._scale > 1:
            axes.set_xlim(0, min(100, axes.get_xlim()[1]))
            axes.xaxis.set_major_formatter("{x:g}%")
        if len(drawn) > 1 and (used := sorted({point.series for point in self._points})):
            key(axes, [drawn[n] for n in used], [self._series[n] for n in used])

    def _place(self, point: Point) -> float:
        return point.row + 0.76 * ((point.series + 0.5) / len(self._series) - 0.5)


def stripes(axes: Axes, palette: Palette, rows: Sequence[str]) -> None:
    for row in range(0, len(rows), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=palette.window, linewidth=0, zorder=0)
    axes.set_yticks(range(len(rows)), [shortened(row, 44) for row in rows])
    axes.set_ylim(max(1, len(rows)) - 0.5, -0.5)
    axes.grid(axis="x")


def key(axes: Axes, drawn: Sequence[Any], names: Sequence[str]) -> None:
    spacing: Any = {"handlelength": 1.2, "handletextpad": 0.4, "columnspacing": 1.2, "borderaxespad": 0.2}
    columns = len(names) if sum(map(len, names)) < 70 else 3
    axes.legend(
        drawn,
        [shortened(name, 34) for name in names],
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=columns,
        **spacing,
    )


def figure(value: object) -> str:
    """A table's cell, to be read."""
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            return "–"
        return f"{value:,.0f}" if value % 1 == 0 else "<0.001" if 0 < value < 0.0005 else f"{value:,.3f}"
    return f"{value:,}" if isinstance(value, int | np.integer) else "" if value is None else str(value)


def with_interval(value: Any, low: Any, high: Any, share: bool = False) -> str:
    say = "{:.1%}".format if share else "{:.2f}".format
    if math.isnan(value):
        return "undefined"
    return say(value) + (" (no interval)" if math.isnan(low) else f" (95% interval {say(low)} to {say(high)})")
