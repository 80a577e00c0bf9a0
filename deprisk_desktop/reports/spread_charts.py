"""How scores are spread: histograms, box plots, the correlation matrix, and trends."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from deprisk_desktop.analysis.correlation import spearman_matrix
from deprisk_desktop.analysis.estimates import Estimates
from deprisk_desktop.analysis.periods import periods_of
from deprisk_desktop.analysis.units import Comparison
from deprisk_desktop.domain.results import Listing
from deprisk_desktop.domain.schemes import Kind, slug
from deprisk_desktop.domain.wording import shortened
from deprisk_desktop.reports.figures import Chart, Mark
from deprisk_desktop.reports.group_charts import ESTIMATE, MOST_ROWS, caption, group_names, listing, undated
from deprisk_desktop.reports.intervals import MOST_SERIES, SHAPES, figure, key, stripes, with_interval
from deprisk_desktop.reports.palette import Palette, ink_on
from deprisk_desktop.reports.time_charts import date_axis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BINS = 25
MOST_CORRELATED = 16
MOST_DOTS = 60  # periods, beyond which only those that stand alone get one
WHISKER = 1.5


def histogram_chart(comparison: Comparison) -> Chart:
    units, measure, names = comparison.units, comparison.results.measure, comparison.grouping.names
    width = -(-(measure.highest - measure.lowest + 1) // MOST_BINS)
    starts, place = (
        list(range(measure.lowest, measure.highest + 1, width)),
        (units.whole_score - measure.lowest) // width,
    )
    shares = Estimates.stacked([units.clusters.shares(place == n) for n in range(len(starts))], axis=1)
    shown, titles = (
        min(len(names), MOST_SERIES),
        [measure.say_value(s) + f"–{s + width - 1}" * (width > 1) for s in starts],
    )
    scale = 0.9 / max(0.01, np.nanmax(np.fmax(shares.high, shares.value)[:shown], initial=0))
    heights = scale * np.nan_to_num(shares.value)

    def draw(axes: Axes, palette: Palette) -> None:
        colours = [palette.bands(measure)[band] for band in measure.band_numbers(np.array(starts, float))]
        for g in range(shown):
            axes.bar(range(len(starts)), -heights[g], 0.86, g + 0.48, color=colours)
            low, high = (g + 0.48 - scale * end[g] for end in (shares.low, shares.high))
            axes.vlines(range(len(starts)), low, high, palette.text, linewidth=0.8)
        stripes(axes, palette, group_names(comparison, shares.n[:, 0])[:shown])
        axes.grid(False)
        axes.set_xticks(range(len(starts)), titles)
        axes.set(xlabel=measure.title, xlim=(-0.6, len(starts) - 0.4))

    marks = [
        Mark(
            (n - 0.43, g + 0.48 - heights[g, n], n + 0.43, g + 0.48),
            f"{names[g]}, {title}: {with_interval(*shares.at(g, n)[:3], share=True)}",
            listing(units, g, f"{names[g]}, {measure.title.lower()} {title}", lambda n=n: place == n),  # type: ignore[misc]
        )
        for g in range(shown)
        for n, title in enumerate(titles)
        if heights[g, n]
    ]
    table: list[Sequence[object]] = [(comparison.grouping.title, slug(measure.title), "share", *ESTIMATE)]
    table += [(name, title, *shares.at(g, n)) for g, name in enumerate(names) for n, title in enumerate(titles)]
    note = caption(comparison, shown, f"Every row runs from 0 to {0.9 / scale:.0%}.")
    return Chart(f"Histograms of {measure.title.lower()}", note, table, marks, draw, 1.3 + 0.7 * shown).of(
        comparison.results.run
    )


def box_chart(comparison: Comparison) -> Chart:
    units, measure, names = comparison.units, comparison.results.measure, comparison.grouping.names
    means, shown = units.clusters.means(units.score), min(len(names), MOST_ROWS)
    ordered = units.score[np.argsort(units.group.astype(np.int16), kind="stable")]
    boxes = list(map(_box, np.split(ordered, means.n.cumsum()[:-1])))

    def draw(axes: Axes, palette: Palette) -> None:
        for g, (low, first, median, third, high) in enumerate(boxes[:shown]):
            axes.hlines(g, low, high, palette.muted, linewidth=1)
            axes.barh(g, third - first, 0.55, first, color=palette.selection, edgecolor=palette.accent, zorder=2)
            axes.vlines(median, g - 0.275, g + 0.275, palette.accent, linewidth=2.4, zorder=3)
        axes.hlines(range(shown), means.low[:shown], means.high[:shown], palette.text, linewidth=2, zorder=4)
        axes.plot(means.value[:shown], range(shown), "D", color=palette.text, markersize=4.5, zorder=4)
        stripes(axes, palette, group_names(comparison, means.n)[:shown])
        axes.set(xlabel=measure.title, xlim=(measure.lowest - 0.3, measure.highest + 0.3))

    marks = [
        Mark(
            (box[1], g - 0.275, box[3], g + 0.275),
            f"{names[g]}: median {box[2]:g}, quartiles {box[1]:g} and {box[3]:g}; mean "
            f"{with_interval(*means.at(g)[:3])}",
            listing(units, g, names[g]),
        )
        for g, box in enumerate(boxes[:shown])
        if means.n[g]
    ]
    header = (
        comparison.grouping.title,
        "low_whisker",
        "first_quartile",
        "median",
        "third_quartile",
        "high_whisker",
        "mean",
    )
    table = [(*header, *ESTIMATE), *((name, *boxes[g], *means.at(g)) for g, name in enumerate(names))]
    note = caption(comparison, shown, f"Whiskers reach up to {WHISKER} boxes further. Diamonds are means.")
    return Chart(f"Box plots of {measure.title.lower()}", note, table, marks, draw, 1.4 + 0.35 * shown).of(
        comparison.results.run
    )


def correlated(comparison: Comparison) -> dict[str, np.ndarray]:
    """By title: each answer that has an order, and their weighted sum."""
    results = comparison.results
    questions = zip(results.scheme.questions, results.answers.T, strict=True)
    columns = dict([(q.title, answers) for q, answers in questions if q.kind != Kind.ONE_OF][:MOST_CORRELATED])
    return columns | ({"Severity": results.scheme.severity(results.answers)} if results.scheme.weighted else {})


def correlation_chart(comparison: Comparison) -> Chart:
    units, by_post = comparison.everyone, correlated(comparison)
    titles, columns = list(by_post), np.column_stack(list(map(units.each, by_post.values())))
    complete = ~np.isnan(columns).any(axis=1)
    found = spearman_matrix(columns[complete], units.cluster[complete])

    def draw(axes: Axes, palette: Palette) -> None:
        from matplotlib.colors import LinearSegmentedColormap, to_hex

        ramp = LinearSegmentedColormap.from_list("", [palette.adaptive, palette.card, palette.maladaptive])
        for (a, b), (each, _) in found.items():
            fill = to_hex(ramp(0.5 + np.nan_to_num(each.value) / 2))
            axes.bar(a, 0.94, 0.96, b - 0.47, color=fill, edgecolor=palette.border, linewidth=0.5)
            words = (
                "–"
                if np.isnan(each.value)
                else f"{each.value:.2f}" + "*" * sum(each.p < level for level in (0.05, 0.01, 0.001))
            )
            axes.text(a, b, words, ha="center", va="center", color=ink_on(fill), size=8 if len(titles) < 11 else 6)
        short = [shortened(title, 24) for title in titles]
        axes.set_xticks(range(len(short) - 1), short[:-1], rotation=30, ha="right", color=palette.text)
        axes.set_yticks(range(1, len(short)), short[1:])
        axes.set(xlim=(-0.5, len(short) - 1.5), ylim=(len(short) - 0.5, 0.5))
        axes.spines["bottom"].set_visible(False)

    def both(a: int, b: int) -> Listing:
        return Listing(
            f"{titles[a]} with {titles[b].lower()}",
            lambda: units.posts(complete, (by_post[titles[a]] > 0) & (by_post[titles[b]] > 0)),
        )

    marks = [
        Mark(
            (a - 0.48, b - 0.47, a + 0.48, b + 0.47),
            f"{titles[a]} and {titles[b].lower()}: {with_interval(*r[:3])}, p = {figure(r.p)}",
            both(a, b),
        )
        for (a, b), (r, _) in found.items()
    ]
    table: list[Sequence[object]] = [
        ("first", "second", "spearman", "low", "high", "p_clustered", "n", "p_independent")
    ]
    table += [(titles[a], titles[b], *each, plain) for (a, b), (each, plain) in found.items()]
    note = caption(comparison, more="Stars mark clustered p below 0.05, 0.01 and 0.001. The table has the intervals.")
    return Chart("Spearman correlations", note, table, marks, draw, 4.6).of(comparison.results.run)


def trend_chart(comparison: Comparison, period: str) -> Chart:
    """A period with no rated post is a gap in the line, and has no row in the table."""
    results, names, group = comparison.results, comparison.grouping.names[:MOST_SERIES], comparison.grouping.group
    starts, place = periods_of(results.time, period)
    count, days = len(starts) - 1, starts.astype("datetime64[D]").astype(float)
    units = comparison.split(
        np.where((group >= 0) & (group < len(names)) & (place >= 0), group * count + place, -1), len(names) * count
    )
    means, middles = (
        Estimates(*(part.reshape(len(names), count) for part in units.clusters.means(units.score))),
        (days[:-1] + days[1:]) / 2,
    )
    places = (
        middles + (np.arange(len(names))[:, None] - (len(names) - 1) / 2) * (days[1] - days[0]) / 20
    )  # side by side
    measure, filled = results.measure, np.argwhere(means.n > 0).tolist()

    def draw(axes: Axes, palette: Palette) -> None:
        lines = []
        for g, colour in enumerate(palette.series(len(names))):
            beside = np.pad(means.n[g] > 0, 1)
            dotted = np.ones(count, bool) if count <= MOST_DOTS else ~(beside[:-2] | beside[2:])
            style: Any = {"marker": SHAPES[g], "markersize": 3.5, "markevery": dotted.tolist(), "linewidth": 1.5}
            lines += axes.plot(places[g], means.value[g], color=colour, **style)
            axes.vlines(places[g], means.low[g], means.high[g], colour, alpha=0.3, linewidth=1.2)
        shown = means.value[means.n > 0]
        reach = max(np.ptp(shown) / 2, (measure.highest - measure.lowest) / 10) if len(shown) else 1
        axes.set_ylim(
            max(measure.lowest - reach / 10, shown.min(initial=measure.highest) - reach),
            min(measure.highest + reach / 10, shown.max(initial=measure.lowest) + reach),
        )
        axes.set_ylabel(f"Mean {shortened(measure.title, 24).lower()}")
        axes.grid(axis="y")
        date_axis(axes, days[0], days[-1])
        key(
            axes,
            lines,
            [f"{shortened(name, 20)} (n = {n:,})" for name, n in zip(names, means.n.sum(axis=1).tolist(), strict=True)],
        )

    marks = [
        Mark(
            (places[g, n], means.value[g, n]) * 2,
            f"{names[g]}, {starts[n]}: {with_interval(*means.at(g, n)[:3])}, n = {means.n[g, n]:,}",
            listing(units, g * count + n, f"{names[g]}, {period} of {starts[n]}"),
        )
        for g, n in filled
    ]
    table: list[Sequence[object]] = [(comparison.grouping.title, period, f"mean_{slug(measure.title)}", *ESTIMATE)]
    table += [(names[g], str(starts[n]), *means.at(g, n)) for g, n in filled]
    note = caption(comparison, len(names), f"A gap has no rated post. {undated(comparison)}".strip())
    return Chart(f"Mean {measure.title.lower()} by {period}", note, table, marks, draw).of(results.run)


def _box(scores: np.ndarray) -> list[float]:
    if not len(scores):
        return [np.nan] * 5
    first, median, third = np.percentile(scores, [25, 50, 75]).tolist()
    inside = scores[(scores >= first - WHISKER * (third - first)) & (scores <= third + WHISKER * (third - first))]
    return [min(float(inside.min()), first), first, median, third, max(float(inside.max()), third)]
