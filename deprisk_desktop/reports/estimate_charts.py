"""A chart of any estimates, a row and a series each."""

from collections.abc import Mapping, Sequence

from deprisk_desktop.domain.results import Listing
from deprisk_desktop.reports.figures import Chart
from deprisk_desktop.reports.intervals import MOST_SERIES, IntervalPlot, Point, with_interval

MOST_ROWS = 40


def estimate_chart(
    title: str,
    caption: str,
    header: Sequence[str],
    cells: Mapping[tuple[str, str], Sequence[object]],
    axis: str,
    posts: Mapping[tuple[str, str], Listing] | None = None,
    shares: bool = False,
) -> Chart:
    """Each cell, under its row and series, is a value, its interval, and any further columns of the table."""
    rows, series = (
        {name: n for n, name in enumerate(dict.fromkeys(key[side] for key in cells)) if n < most}
        for side, most in enumerate((MOST_ROWS, MOST_SERIES))
    )
    points = []
    for (row, name), cell in cells.items():
        if row in rows and name in series:
            value, low, high = (float(each) for each in cell[:3])  # type: ignore[arg-type]
            text = f"{row}, {name}: {with_interval(value, low, high, shares)}"
            points.append(Point(rows[row], series[name], value, low, high, text, (posts or {}).get((row, name))))
    plot = IntervalPlot(list(rows), list(series), points, axis, shares)
    table = [tuple(header), *((*key, *cell) for key, cell in cells.items())]
    return Chart(title, caption, table, plot.marks(), plot.draw, plot.inches)
