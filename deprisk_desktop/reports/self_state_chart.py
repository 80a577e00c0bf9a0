"""One person on one time axis: severity, well-being with its changes, both presences, and a grid of elements."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.posts import iso_day, post_name
from deprisk_desktop.domain.results import DAY_SECONDS, Results
from deprisk_desktop.domain.wording import counted, shortened
from deprisk_desktop.reports.figures import Chart, Mark
from deprisk_desktop.reports.palette import Palette
from deprisk_desktop.reports.rating_rows import post_cells, rows_of
from deprisk_desktop.reports.time_charts import MOST_JOINED_POSTS, mark_assessments, post_axis, running_mean

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GRID_COLUMNS = 60
AROUND_POINTS = 50  # that the legend and the time axis take
GRID_ROW, GAP = 4.6, 5.0  # in the units of a strip's height


class MeasuredPost(int):
    """A post that was chosen by its severity, and not by its self-states."""


class Strip(NamedTuple):
    """A panel of the chart. They share one pair of axes, so that every mark has the same units."""

    bottom: float
    height: float
    lowest: float
    highest: float

    def at(self, values: Any) -> Any:
        return self.bottom + self.height * (values - self.lowest) / (self.highest - self.lowest)

    def above(self, height: float, lowest: float, highest: float) -> Strip:
        return Strip(self.bottom + self.height + GAP, height, lowest, highest)


GRID = Strip(0, GRID_ROW * len(mind.ELEMENTS), len(mind.ELEMENTS), 0)
PRESENCE = GRID.above(15, 0.6, 5.4)
WELLBEING = PRESENCE.above(25, 0.2, 10.8)


def self_state_chart(states: Results, measured: Results | None, pseudonym: str) -> Chart:
    """`measured` holds the same posts, as another run rated them."""
    assert states.run
    measured = measured if measured is not None and measured.measure.ordered and measured.rated.any() else None
    drawing, unrated = _Drawing(states, measured), int((~states.answered).sum())
    cells = post_cells(states)
    table: list[Any] = [[column.name for column, _ in cells], *rows_of(cells)]
    if measured is not None:
        scores = [measured.measure.title.lower(), *(None if np.isnan(s) else int(s) for s in measured.score)]
        table = [[*row, score] for row, score in zip(table, scores, strict=True)]
    caption = counted(len(states), "post") + f"; {unrated:,} not rated" * bool(unrated)
    chart = Chart(f"{pseudonym} over time", caption, table, list(drawing.marks()), drawing.draw, print_height=6.0)
    return chart.of(measured.run if measured is not None and not states.run.unfit else states.run)


class _Drawing:
    def __init__(self, states: Results, measured: Results | None) -> None:
        self._states, self._measured = states, measured
        self._by_date, self._crowded = not np.isnan(states.time).any(), len(states) > MOST_JOINED_POSTS
        self._x = states.time / DAY_SECONDS if self._by_date else np.arange(len(states)) + 1.0
        self._changes, self._wellbeing = np.nan_to_num(states.changes), states.answers[:, mind.WELLBEING]
        by_model = bool(states.run and states.run.by_model)
        self._telling = mind.shows_a_state(states.answers) | self._changes.any(axis=1) | (not by_model)
        if measured is not None:
            pad = 0.07 * (measured.measure.highest - measured.measure.lowest) + 0.2
            self._top = WELLBEING.above(22, measured.measure.lowest - pad, measured.measure.highest + pad)

    def marks(self) -> Iterator[Mark]:
        states, measured = self._states, self._measured
        posts = states.post.tolist()
        names = [iso_day(time) or post_name(post) for post, time in zip(posts, states.time, strict=True)]
        for n in np.flatnonzero(~np.isnan(self._wellbeing)).tolist():
            changes = zip(mind.CHANGES, self._changes[n].tolist(), strict=True)
            turns = "".join(f", {name} ({mind.DIRECTIONS.get(way, 'no direction')})" for name, way in changes if way)
            text = f"{names[n]}: well-being {self._wellbeing[n]:.0f}{turns}" + ", no state shown" * (
                not self._telling[n]
            )
            yield Mark((self._x[n], WELLBEING.at(self._wellbeing[n])) * 2, text, posts[n])
        for state, levels in zip(mind.STATES, states.answers[:, mind.PRESENCES].T, strict=True):
            for n in np.flatnonzero(levels > mind.ABSENT).tolist():
                yield Mark(
                    (self._x[n], PRESENCE.at(levels[n])) * 2, f"{names[n]}: {state} presence {levels[n]:.0f}", posts[n]
                )
        for box, question, rows, _ in self._cells():
            asked = states.scheme.questions[question]
            said = ", ".join(dict.fromkeys(map(asked.say, states.answers[rows, question])))
            where = names[rows[0]] if len(rows) == 1 else f"{counted(len(rows), 'post')} from {names[rows[0]]}"
            yield Mark(box, f"{where}: {asked.title.lower()}, {said}", posts[rows[0]])
        for n in np.flatnonzero(measured.rated).tolist() if measured is not None else ():
            assert measured is not None
            text = f"{names[n]}: {measured.measure.say(measured.score[n])}"
            text += f", {measured.scheme.flag_title.lower()}" * bool(measured.flagged[n])
            yield Mark((self._x[n], self._top.at(measured.score[n])) * 2, text, MeasuredPost(posts[n]))

    def draw(self, axes: Axes, palette: Palette) -> None:
        from matplotlib.collections import PolyCollection
        from matplotlib.colors import to_rgba

        colours, measured = (palette.adaptive, palette.maladaptive), self._measured
        strips = {"Well-being": (WELLBEING, [1, 5, 10]), "Presence": (PRESENCE, [1, 5])}
        key: dict[str, Any] = {}
        if measured is not None:
            measure, flagged = measured.measure, measured.flagged
            strips[shortened(measure.title, 14)] = self._top, [measure.lowest, measure.highest]
            edges = [self._top.lowest, *(band.start - 0.5 for band in measure.bands[1:]), self._top.highest]
            for low, high, colour in zip(edges, edges[1:], palette.bands(measure), strict=False):
                axes.axhspan(self._top.at(low), self._top.at(high), color=colour, alpha=0.22, linewidth=0)
            gravest = measure.bands[-1].name * measure.named_ranges
            corner: Any = {"xycoords": "axes fraction", "xytext": (3, -2), "textcoords": "offset points", "va": "top"}
            axes.annotate(gravest, (0, 1), size=8, color=palette.muted, **corner)
            self._series(axes, self._top, measured.score, measured.rated, palette.accent)
            if flagged.any():
                key[measured.scheme.flag_title] = self._points(
                    axes, flagged, self._top.at(measured.score), palette.flag, "D"
                )
        for strip in (WELLBEING, PRESENCE, GRID):
            axes.axhspan(strip.bottom, strip.bottom + strip.height, color=palette.window, linewidth=0, zorder=0)

        heights = WELLBEING.at(self._wellbeing)
        self._series(axes, WELLBEING, self._wellbeing, self._telling, palette.muted if self._crowded else palette.text)
        self._points(axes, ~self._telling, heights, palette.border, "o", 0.5)
        for name, ways, filled in zip(mind.CHANGES, self._changes.T, (True, False), strict=True):
            for way, shape, colour in (
                (-1, "v", colours[1]),
                (1, "^", colours[0]),
                (mind.UNDIRECTED, "s", palette.text),
            ):
                if (ways == way).any():
                    drawn = self._points(axes, ways == way, heights, colour, shape, 2.2)
                    drawn.set(
                        facecolor=colour if filled else palette.card, edgecolor=colour, linewidth=1, zorder=5 + filled
                    )
                    key.setdefault(name, drawn)
        for state, levels in enumerate(self._states.answers[:, mind.PRESENCES].T):
            key[mind.STATES[state]] = self._series(
                axes, PRESENCE, levels + 0.1 - 0.2 * state, self._telling, colours[state]
            )

        cells = list(self._cells())
        corners = [[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for (x0, y0, x1, y1), *_ in cells]
        fills = [to_rgba(colours[_state_of(question)], 0.25 + 0.75 * share) for _, question, _, share in cells]
        axes.add_collection(PolyCollection(corners, facecolors=fills, linewidths=0))

        ticks = {strip.at(value): str(value) for strip, values in strips.values() for value in values}
        ticks |= {GRID.at(row + 0.5): title for row, title in enumerate(mind.ELEMENTS.values())}
        axes.set_yticks(list(ticks), list(ticks.values()), size=8, color=palette.muted)
        top = max(strip.bottom + strip.height for strip, _ in strips.values())
        row_points = (axes.figure.bbox.height * 72 / axes.figure.dpi - AROUND_POINTS) * GRID_ROW / top
        for element in axes.get_yticklabels()[-len(mind.ELEMENTS) :]:  # in a low window they would overlap
            element.set_fontsize(min(8, max(4, row_points * 1.1)))
        for title, (strip, _) in strips.items():
            place: Any = {"xycoords": ("axes fraction", "data"), "xytext": (-24, 0), "textcoords": "offset points"}
            axes.annotate(title, (0, strip.bottom + strip.height / 2), ha="right", va="center", weight="bold", **place)
        axes.set_ylim(0, top)
        post_axis(axes, self._x, self._by_date, len(self._x))
        if self._by_date:
            mark_assessments(axes, palette, self._states)
        spacing: Any = {"handlelength": 1, "handletextpad": 0.3, "borderpad": 0, "columnspacing": 0.9, "fontsize": 8}
        names = [shortened(name, 16).capitalize() for name in key]
        axes.figure.legend(list(key.values()), names, loc="outside upper right", ncols=len(key), **spacing)

    def _series(self, axes: Axes, strip: Strip, values: np.ndarray, shown: np.ndarray, colour: str) -> Any:
        shown = shown & ~np.isnan(values)
        x, y = self._x[shown], strip.at(values[shown])
        line = axes.plot(
            *(running_mean(x, y)[1:] if self._crowded and len(x) else (x, y)), color=colour, linewidth=1.3, zorder=4
        )
        if not (self._crowded and strip is PRESENCE):
            self._points(axes, shown, strip.at(values), colour, "o", 0.7).set_alpha(0.4 if self._crowded else 1)
        return line[0]

    def _points(self, axes: Axes, rows: np.ndarray, y: np.ndarray, colour: str, shape: str, size: float = 1.3) -> Any:
        size *= 7 if self._crowded else 22
        return axes.scatter(
            self._x[rows], y[rows], size, colour, marker=shape, linewidths=0, zorder=3 + 2 * (shape != "o")
        )

    def _cells(self) -> Iterator[tuple[tuple[float, float, float, float], int, np.ndarray, float]]:
        """A box, its question, its posts, and their share of that column's. Each row is adaptive over maladaptive."""
        x, width = self._x, max(np.ptp(self._x), 4) / GRID_COLUMNS
        middles = x.min() + width * np.round((x - x.min()) / width) if self._crowded else x
        columns, column = np.unique(middles, return_inverse=True)
        totals = np.bincount(column, self._telling)
        for question in range(mind.ELEMENT_ANSWERS.start, len(mind.QUESTIONS)):
            top = (question - mind.ELEMENT_ANSWERS.start) % len(mind.ELEMENTS) + 0.1 + 0.4 * _state_of(question)
            showing = np.flatnonzero(self._states.answers[:, question] > 0)
            for number in np.unique(column[showing]).tolist():
                rows, middle = showing[column[showing] == number], columns[number]
                box = middle - 0.46 * width, GRID.at(top + 0.4), middle + 0.46 * width, GRID.at(top)
                yield box, question, rows, len(rows) / totals[number]


def _state_of(question: int) -> int:
    return (question - mind.ELEMENT_ANSWERS.start) // len(mind.ELEMENTS)
