"""Groups side by side: their rates, their bands, their gravest posts, and their differences."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from datetime import date
from itertools import combinations

import numpy as np

from deprisk_desktop.analysis.estimates import Clusters, Difference, Estimates, holm
from deprisk_desktop.analysis.overview import count_people
from deprisk_desktop.analysis.units import EVERYONE, Comparison, Units
from deprisk_desktop.domain.results import Listing, midnight
from deprisk_desktop.domain.schemes import slug
from deprisk_desktop.domain.wording import capitalised, counted, shortened
from deprisk_desktop.reports.figures import Chart
from deprisk_desktop.reports.intervals import MOST_SERIES, IntervalPlot, Point, figure, with_interval

MOST_ROWS = 15
ESTIMATE = ("low", "high", "n", "authors")
DIFFERENCE = ("difference", "low", "high", "p", "hedges_g", "g_low", "g_high", "p_holm")


def caption(comparison: Comparison, shown: int | None = None, more: str = "") -> str:
    """What was counted, and what was not."""
    everyone, results, groups = comparison.everyone, comparison.results, comparison.grouping
    if comparison.rule:
        words = f"n = {counted(len(everyone), 'person', 'people')}, each scored by {comparison.rule}"
    else:
        authors = count_people(results.person[results.rated])
        words = f"n = {counted(len(everyone), 'rated post')}" + f" by {counted(authors, 'named author')}" * bool(
            authors
        )
    parts = [f"{words}; {(~results.rated).sum():,} posts not rated.", more]
    parts.append("Intervals are 95%" + ("." if comparison.rule else ", clustered by author."))
    if shown is not None and shown < (total := len(groups.names) + groups.left_out):
        parts.append(f"The {shown} largest of {total:,} groups are drawn.")
    return " ".join(filter(None, parts))


def group_names(comparison: Comparison, sizes: np.ndarray) -> list[str]:
    return [
        f"{shortened(name, 24)} (n = {n:,})" for name, n in zip(comparison.grouping.names, sizes.tolist(), strict=True)
    ]


def listing(
    units: Units, groups: int | tuple[int, int], title: str, which: Callable[[], np.ndarray] | None = None
) -> Listing:
    return Listing(title, lambda: units.posts(np.isin(units.group, groups) & (which() > 0 if which else True)))


def means_chart(comparison: Comparison) -> Chart:
    units, results, names = comparison.units, comparison.results, comparison.grouping.names
    means, group, title = units.clusters.means(units.score), comparison.grouping.group, results.measure.title
    posts, unrated = (
        np.bincount(group[rows & (group >= 0)], minlength=len(names)).tolist() for rows in (True, ~results.rated)
    )
    table: list[Sequence[object]] = [
        (comparison.grouping.title, "posts", "not_rated", f"mean_{slug(title)}", *ESTIMATE)
    ]
    table += [(name, posts[g], unrated[g], *means.at(g)) for g, name in enumerate(names)]
    whole = comparison.everyone.clusters.means(comparison.everyone.score).at(0)
    table.append((EVERYONE, len(results), int((~results.rated).sum()), *whole))
    points = [
        Point(
            g,
            0,
            *means.at(g)[:3],
            f"{name}: {with_interval(*means.at(g)[:3])}, n = {means.n[g]:,}",
            listing(units, g, name),
        )
        for g, name in enumerate(names[:MOST_ROWS])
    ]
    plot = IntervalPlot(group_names(comparison, means.n)[:MOST_ROWS], [title], points, f"Mean {title.lower()}")
    return _chart(
        comparison, f"Mean {title.lower()} by {comparison.grouping.title}", caption(comparison, MOST_ROWS), table, plot
    )


def rates_chart(comparison: Comparison) -> Chart:
    units, scheme, names = comparison.units, comparison.results.scheme, comparison.grouping.names
    rates = Estimates.stacked([units.clusters.shares(units.with_label(n)) for n in range(len(scheme.labels))])
    table, points = _shares(
        [label.title for label in scheme.labels], names, rates, lambda n, g: _with_label(units, units.group == g, n)
    )
    sizes = np.bincount(units.group, minlength=len(names))
    plot = IntervalPlot(
        [label.title for label in scheme.labels],
        group_names(comparison, sizes)[:MOST_SERIES],
        points,
        _share_of(units),
        True,
    )
    header = scheme.label_noun, comparison.grouping.title, "share", *ESTIMATE
    title = f"{capitalised(scheme.label_noun)} rates by {comparison.grouping.title}"
    return _chart(comparison, title, caption(comparison, MOST_SERIES), [header, *table], plot)


def bands_chart(comparison: Comparison) -> Chart:
    """The flag, which no band may hide, has a row beside them."""
    units, results, names = comparison.units, comparison.results, comparison.grouping.names
    measure, flag = results.measure, results.scheme.flag_title
    members = [units.in_band(n) for n in range(len(measure.bands))] + [units.each(results.flagged) > 0] * bool(flag)
    rows = [capitalised(measure.band_title(n)) for n in range(len(measure.bands))] + [f"With {flag.lower()}"] * bool(
        flag
    )
    shares = Estimates.stacked(list(map(units.clusters.shares, members)))
    table, points = _shares(rows, names, shares, lambda n, g: units.posts((units.group == g) & (members[n] > 0)))
    axis = f"Share of {'people' if units.of_people else 'posts'}"
    plot = IntervalPlot(rows, group_names(comparison, shares.n[0])[:MOST_SERIES], points, axis, True)
    title = f"{measure.title} bands by {comparison.grouping.title}"
    return _chart(
        comparison,
        title,
        caption(comparison, MOST_SERIES),
        [("band", comparison.grouping.title, "share", *ESTIMATE), *table],
        plot,
    )


def high_risk_chart(comparison: Comparison) -> Chart:
    units, results = comparison.everyone, comparison.results
    scheme, measure, noun = results.scheme, results.measure, "people" if comparison.rule else "posts"
    sides = units.in_band(measure.gravest_band), np.ones(len(units), bool)
    counting = [Clusters(np.zeros(side.sum(), int), 1, units.cluster[side]) for side in sides]
    given = map(units.with_label, range(len(scheme.labels)))
    rates = Estimates.stacked(
        [Estimates.stacked([c.shares(each[s]).at(0) for c, s in zip(counting, sides, strict=True)]) for each in given]
    )
    names = [capitalised(measure.band_title(measure.gravest_band)), f"All {noun}"]
    table, points = _shares(
        [label.title for label in scheme.labels], names, rates, lambda n, g: _with_label(units, sides[g], n)
    )
    series = [f"{name} (n = {side.sum():,})" for name, side in zip(names, sides, strict=True)]
    plot = IntervalPlot([label.title for label in scheme.labels], series, points, _share_of(units), True)
    header = scheme.label_noun, noun, "share", *ESTIMATE
    return _chart(comparison, f"High-risk {noun} against all", caption(comparison), [header, *table], plot)


def differences_chart(comparison: Comparison) -> Chart:
    units, names = comparison.units, comparison.grouping.names
    pairs = list(combinations(range(min(len(names), MOST_SERIES)), 2))
    rows, found = (
        [f"{shortened(names[a], 20)} − {shortened(names[b], 20)}" for a, b in pairs],
        units.clusters.differences(units.score, pairs),
    )
    sizes = np.bincount(units.group, minlength=len(names)).tolist()
    about = [(names[a], names[b], sizes[a], sizes[b]) for a, b in pairs]
    posts = [listing(units, pair, row) for row, pair in zip(rows, pairs, strict=True)]
    table, plot = _differences(comparison, rows, found, about, posts)
    header = "first", "second", "n_first", "n_second", *DIFFERENCE
    note = caption(comparison, MOST_SERIES, "p is adjusted by Holm's method.")
    return _chart(comparison, f"Differences by {comparison.grouping.title}", note, [header, *table], plot)


def before_after_chart(comparison: Comparison, day: date) -> Chart:
    """The day itself is after. Authors who posted on both sides are compared with themselves."""
    time, rows, found, about, posts = comparison.results.time, [], [], [], []
    for each in (comparison.pooled(), comparison)[: 1 + (len(comparison.grouping.names) > 1)]:
        names, group = each.grouping.names[:MOST_ROWS], each.grouping.group
        inside = (group >= 0) & (group < len(names)) & ~np.isnan(time)
        units = comparison.split(np.where(inside, 2 * group + (time >= midnight(day)), -1), 2 * len(names))
        means = units.clusters.means(units.score)
        found += units.clusters.differences(units.score, [(2 * g + 1, 2 * g) for g in range(len(names))])
        about += [
            (name, *means.value[2 * g : 2 * g + 2], *means.n[2 * g : 2 * g + 2].tolist())
            for g, name in enumerate(names)
        ]
        posts += [listing(units, (2 * g, 2 * g + 1), name) for g, name in enumerate(names)]
        rows += [
            f"{shortened(name, 22)} (n = {means.n[2 * g]:,}, {means.n[2 * g + 1]:,})" for g, name in enumerate(names)
        ]
    table, plot = _differences(comparison, rows, found, about, posts)
    header = comparison.grouping.title, "mean_before", "mean_after", "n_before", "n_after", *DIFFERENCE
    note = caption(comparison, MOST_ROWS, f"From that day on, less before it. {undated(comparison)}".strip())
    return _chart(comparison, f"Before and after {day}", note, [header, *table], plot)


def undated(comparison: Comparison) -> str:
    posts = int((comparison.results.rated & np.isnan(comparison.results.time)).sum())
    return f"Left out, as undated: {posts:,}." * bool(posts)


def _differences(
    comparison: Comparison,
    rows: list[str],
    found: list[Difference],
    about: Sequence[Sequence[object]],
    posts: list[Listing],
) -> tuple[list[Sequence[object]], IntervalPlot]:
    adjusted = holm(np.array([each.p for each in found])).tolist()
    points = [
        Point(
            n,
            0,
            d.value,
            d.low,
            d.high,
            f"{row}: {with_interval(d.value, d.low, d.high)}; g = {figure(d.effect)}, p = {figure(p)}",
            posts[n],
        )
        for n, (row, d, p) in enumerate(zip(rows, found, adjusted, strict=True))
    ]
    plot = IntervalPlot(rows, ["Difference"], points, f"Difference in mean {comparison.results.measure.title.lower()}")
    plot.reference = 0
    return [(*words, *astuple(each), p) for words, each, p in zip(about, found, adjusted, strict=True)], plot


def _shares(
    rows: Sequence[str], series: Sequence[str], shares: Estimates, posts: Callable[[int, int], np.ndarray]
) -> tuple[list[Sequence[object]], list[Point]]:
    def point(n: int, g: int) -> Point:
        share, name = shares.at(n, g), f"{series[g]}, {rows[n].lower()}"
        text = f"{name}: {with_interval(*share[:3], share=True)}, n = {share.n:,}"
        return Point(n, g, *share[:3], text, Listing(name, lambda: posts(n, g)))

    table: list[Sequence[object]] = [
        (row, name, *shares.at(n, g)) for n, row in enumerate(rows) for g, name in enumerate(series)
    ]
    points = [point(n, g) for n in range(len(rows)) for g in range(len(series[:MOST_SERIES]))]
    return table, points


def _with_label(units: Units, which: np.ndarray, number: int) -> np.ndarray:
    label = units.results.scheme.labels[number]
    return units.posts(which, only=units.results.answers[:, label.question] == label.value)


def _share_of(units: Units) -> str:
    return "Mean share of a person's posts" if units.of_people else "Share of posts"


def _chart(comparison: Comparison, title: str, note: str, table: list[Sequence[object]], plot: IntervalPlot) -> Chart:
    return Chart(title, note, table, plot.marks(), plot.draw, plot.inches).of(comparison.results.run)
