"""The charts over time: a study's trend, and one person's posts."""

from collections import defaultdict
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from deprisk_desktop.analysis.overview import Overview, Trend
from deprisk_desktop.domain.measures import Measure
from deprisk_desktop.domain.posts import iso_day, post_name
from deprisk_desktop.domain.results import DAY_SECONDS, Results, Selection
from deprisk_desktop.domain.schemes import Kind, slug
from deprisk_desktop.domain.wording import counted, percent, shortened
from deprisk_desktop.reports.charts import add_legend
from deprisk_desktop.reports.figures import Chart, Mark
from deprisk_desktop.reports.palette import Palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_JOINED_POSTS = 120
RUNNING_POSTS = 5
NEAR_DAYS = 60
MOST_NAMED_ASSESSMENTS = 30
LINE: dict[str, Any] = {"marker": "o", "markersize": 4.5, "linewidth": 1.8}


def trend_chart(figures: Overview) -> Chart:
    """A scale's mean or, for answers that are no scale, their shares."""
    assert figures.trend
    kind = _mean_trend if figures.measure.kind in (Kind.NUMERIC, Kind.ORDINAL) else _share_trend
    return kind(figures.trend, figures.measure).of(figures.run)


def _mean_trend(trend: Trend, measure: Measure) -> Chart:
    days, middles = _period_days(trend)
    periods = [(str(trend.starts[n]), trend.posts[n], trend.mean[n], n) for n in np.flatnonzero(trend.posts).tolist()]

    def draw(axes: Axes, palette: Palette) -> None:
        midway = (measure.lowest + measure.highest) / 2 if measure.named_ranges else measure.highest
        _shade_bands(
            axes, palette, measure, top=min(max(np.nanmax(trend.mean) + 1, midway + 0.5), measure.highest + 0.5)
        )
        axes.plot(middles, trend.mean, color=palette.accent, **LINE)
        date_axis(axes, days[0], days[-1])

    return Chart(
        f"Mean {measure.title.lower()} by {trend.unit}",
        counted(trend.posts.sum(), "rated post with a date", "rated posts with dates"),
        [(trend.unit, "rated_posts", f"mean_{slug(measure.title)}"), *(period[:3] for period in periods)],
        [
            Mark((middles[n], mean) * 2, f"{name}: mean {mean:.1f} over {counted(posts, 'post')}", _period(trend, n))
            for name, posts, mean, n in periods
        ],
        draw,
    )


def _share_trend(trend: Trend, measure: Measure) -> Chart:
    (days, middles), periods = _period_days(trend), np.flatnonzero(trend.posts).tolist()
    shown = [1] if measure.kind == Kind.YES_NO else list(range(len(measure.bands)))
    names = [measure.bands[band].name for band in shown]
    shares = 100 * trend.bands / np.where(trend.posts, trend.posts, np.nan)[:, None]

    def draw(axes: Axes, palette: Palette) -> None:
        colours = palette.bands(measure)
        lines = [axes.plot(middles, shares[:, band], color=colours[band], **LINE)[0] for band in shown]
        axes.set_ylim(bottom=0, top=max(1, 1.1 * np.nanmax(shares[:, shown])))
        axes.yaxis.set_major_formatter("{x:g}%")
        axes.grid(axis="y")
        date_axis(axes, days[0], days[-1])
        if len(shown) > 1:
            add_legend(axes, lines, names)

    return Chart(
        f"{measure.title} by {trend.unit}",
        f"Share of {counted(trend.posts.sum(), 'rated post with a date', 'rated posts with dates')}",
        [
            (trend.unit, "rated_posts", *names),
            *((str(trend.starts[n]), trend.posts[n], *trend.bands[n, shown].tolist()) for n in periods),
        ],
        [
            Mark(
                (middles[n], shares[n, band]) * 2,
                f"{trend.starts[n]}, {name}: {posts:,} of {trend.posts[n]:,} ({percent(posts, trend.posts[n])})",
                _period(trend, n, band),
            )
            for n in periods
            for band, name, posts in zip(shown, names, trend.bands[n, shown], strict=True)
        ],
        draw,
    )


def _period_days(trend: Trend) -> tuple[np.ndarray, np.ndarray]:
    """The periods' edges, and their middles."""
    days = trend.starts.astype("datetime64[D]").astype(float)
    return days, (days[:-1] + days[1:]) / 2


def _period(trend: Trend, number: int, band: int | None = None) -> Selection:
    first, following = trend.starts[number : number + 2].astype("datetime64[D]")
    return Selection(first_day=first.item(), last_day=following.item() - timedelta(1), band=band)


def timeline_chart(timeline: Results, pseudonym: str) -> Chart:
    """One person's rated posts: by date if all have one, otherwise in their order."""
    measure, flag, rated = timeline.measure, timeline.scheme.flag_title, timeline.take(timeline.rated)
    by_date = bool(len(rated)) and not np.isnan(rated.time).any()
    x = rated.time / DAY_SECONDS if by_date else np.flatnonzero(timeline.rated) + 1.0
    y, crowded = rated.score, len(rated) > MOST_JOINED_POSTS
    rows = [
        (post_name(post), iso_day(time), int(score), measure.bands[band].name, int(flagged))
        for post, time, score, band, flagged in zip(rated.post, rated.time, y, rated.band, rated.flagged, strict=True)
    ]

    def draw(axes: Axes, palette: Palette) -> None:
        _shade_bands(axes, palette, measure, top=measure.highest + _margin(measure))
        size, plain = 9 if crowded else 30, ~rated.flagged
        drawn: dict[str, object] = {
            "Post": axes.scatter(x[plain], y[plain], size, palette.accent, linewidths=0, zorder=3)
        }
        if flag:
            drawn[flag] = axes.scatter(
                x[~plain], y[~plain], size * 1.6, palette.flag, marker="D", linewidths=0, zorder=3
            )
        if measure.ordered and crowded:  # joining every post would be a thicket
            window, *means = running_mean(x, y)
            (drawn[f"Mean of {window}"],) = axes.plot(*means, color=palette.text, linewidth=1.5, zorder=4)
        elif measure.ordered:
            axes.plot(x, y, color=palette.accent, linewidth=1.4)
        if len(drawn) > 1:
            add_legend(axes, list(drawn.values()), list(drawn))
        post_axis(axes, x, by_date, len(timeline))
        if by_date:
            mark_assessments(axes, palette, timeline)

    unrated, header = len(timeline) - len(rated), ("id", "date", measure.title.lower(), "band", flag.lower())
    return Chart(
        f"{pseudonym}: {measure.title.lower()} over time",
        counted(len(rated), "rated post") + (f"; {unrated:,} not rated, and not shown" if unrated else ""),
        [row if flag else row[:-1] for row in (header, *rows)],
        [
            Mark((at, score) * 2, f"{day or name}: {measure.say(score)}" + f", {flag.lower()}" * flagged, post)
            for at, post, (name, day, score, _, flagged) in zip(x, rated.post.tolist(), rows, strict=True)
        ],
        draw,
    ).of(timeline.run)


def running_mean(x: np.ndarray, y: np.ndarray) -> tuple[int, np.ndarray, np.ndarray]:
    """With the number of posts that each is over."""
    window = min(len(y), max(RUNNING_POSTS, len(y) // 25))
    x, y = (np.convolve(values, np.ones(window) / window, "valid") for values in (x, y))
    return window, x, y


def mark_assessments(axes: Axes, palette: Palette, timeline: Results) -> None:
    """Each day's scores, on a line of its own. The axis widens for those that are not far from the posts."""
    (left, right), by_day = axes.get_xlim(), defaultdict(list)
    for time, instrument, score in timeline.names.assessments.get(int(timeline.person[0]), ()):
        if left - NEAR_DAYS <= (day := time / DAY_SECONDS) <= right + NEAR_DAYS:
            by_day[day].append(f"{shortened(instrument, 10)} {score:g}")
    for day, scores in by_day.items():
        axes.axvline(day, color=palette.muted, linewidth=0.7, linestyle=":")
        if len(by_day) <= MOST_NAMED_ASSESSMENTS:
            place: Any = {"xycoords": ("data", "axes fraction"), "xytext": (-2, -2), "textcoords": "offset points"}
            axes.annotate(", ".join(scores[:3]), (day, 1), rotation=90, ha="right", va="top", size=7.5, **place)
    if by_day:
        margin = (right - left) / 30
        date_axis(axes, min(left, min(by_day) - margin), max(right, max(by_day) + margin / 2))


def post_axis(axes: Axes, x: np.ndarray, by_date: bool, posts: int) -> None:
    if by_date:
        margin = max(1, 0.03 * np.ptp(x))
        date_axis(axes, x.min() - margin, x.max() + margin)
    else:
        axes.set(xlabel="Post, in order", xlim=(0.5, posts + 0.5))
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)


def _margin(measure: Measure) -> float:
    return max(0.5, 0.06 * (measure.highest - measure.lowest))


def _shade_bands(axes: Axes, palette: Palette, measure: Measure, top: float) -> None:
    edges = [measure.lowest - _margin(measure), *(band.start - 0.5 for band in measure.bands[1:]), np.inf]
    shown = [(n, low, min(edges[n + 1], top)) for n, low in enumerate(edges) if low < top]
    for n, low, high in shown:
        axes.axhspan(low, high, color=palette.bands(measure)[n], alpha=0.22, linewidth=0)
    axes.set_ylim(edges[0], top)
    names = [(low + high) / 2 for _, low, high in shown], [shortened(measure.bands[n].name, 22) for n, _, _ in shown]
    if measure.kind != Kind.NUMERIC:
        axes.set_yticks(*names)
        return
    axes.set_ylabel(shortened(measure.title, 22))
    axes.locator_params(axis="y", integer=True, steps=[1, 2, 5, 10])
    if measure.named_ranges:
        axes.secondary_yaxis("right").set_yticks(*names, color=palette.muted)


def date_axis(axes: Axes, first_day: float, last_day: float) -> None:
    """Days since 1970 are matplotlib's own unit. Ticks are never finer than a day."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    padding = max(0, 5 - (last_day - first_day)) / 2
    locator = AutoDateLocator(minticks=3, maxticks=9)
    axes.xaxis.set(
        major_locator=locator, major_formatter=ConciseDateFormatter(locator, offset_formats=["", "%Y", *["%b %Y"] * 4])
    )
    axes.set_xlim(first_day - padding, last_day + padding)
