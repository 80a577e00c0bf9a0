"""The charts: each is its data, its marks, and how to draw it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from deprisk_desktop.analysis.overview import Overview, Trend
from deprisk_desktop.domain.posts import iso_day, post_name
from deprisk_desktop.domain.results import DAY_SECONDS, Results, Selection
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.domain.wording import counted, percent
from deprisk_desktop.reports.figures import Chart, Mark
from deprisk_desktop.reports.palette import Palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_COMMUNITIES = 12
BAR = 0.62
MOST_JOINED_POSTS = 120
RUNNING_POSTS = 5


def bands_chart(figures: Overview) -> Chart:
    scheme, flag = figures.scheme, figures.scheme.flag_title.lower()
    bars = [
        (f"{band.name.capitalize()} ({scheme.band_range(n)})", figures.bands[n], Selection(band=n))
        for n, band in enumerate(scheme.bands)
    ]
    notes = [f"{flagged:,} with {flag}" if flagged else "" for flagged in figures.flagged_by_band]
    return _share_bars("Severity bands", "band", bars, figures.rated, lambda palette: palette.bands, notes)


def emotions_chart(figures: Overview) -> Chart:
    order = np.argsort(-figures.yes, kind="stable").tolist()
    questions = figures.scheme.questions
    bars = [(questions[n].title, figures.yes[n], Selection(question=n)) for n in order]

    def colours(palette: Palette) -> list[str]:
        return [palette.flag if questions[n].flag else palette.accent for n in order]

    return _share_bars("Emotion rates", "emotion", bars, figures.rated, colours, [""] * len(bars))


def _share_bars(
    title: str,
    kind: str,
    bars: Sequence[tuple[str, int, Selection]],
    rated: int,
    colours: Callable[[Palette], Sequence[str]],
    notes: Sequence[str],
) -> Chart:
    shares = [100 * posts / rated for _, posts, _ in bars]
    right = max(*shares, 1) * 1.25

    def draw(axes: "Axes", palette: Palette) -> None:
        drawn = axes.barh([name for name, _, _ in bars], shares, BAR, color=colours(palette))
        labels = axes.bar_label(drawn, [percent(posts, rated) for _, posts, _ in bars], padding=5)
        for label, note, share in zip(labels, notes, shares, strict=True):
            if note:  # beside the figure where there is room, otherwise under it
                beside = share < right / 2
                place: Any = {"xy": (1, 0.5), "xytext": (8, 0)} if beside else {"xy": (1, 0), "xytext": (0, -13)}
                align = "left" if beside else "right"
                axes.annotate(
                    note, xycoords=label, textcoords="offset points", ha=align, va="center", color=palette.flag, **place
                )
        axes.set(xlim=(0, right), ylim=(len(bars) - 0.5, -0.5), xticks=[])
        axes.spines["bottom"].set_visible(False)

    return Chart(
        title,
        f"Share of {counted(rated, 'rated post')}",
        [(kind, "posts", "rated_posts", "share"), *((name, posts, rated, posts / rated) for name, posts, _ in bars)],
        [
            Mark((0, n - 0.45, right, n + 0.45), f"{name}: {posts:,} of {rated:,} ({percent(posts, rated)})", leads_to)
            for n, (name, posts, leads_to) in enumerate(bars)
        ],
        draw,
    )


def communities_chart(figures: Overview) -> Chart:
    shown, bands, flag = figures.communities[:MOST_COMMUNITIES], figures.scheme.bands, figures.scheme.flag_title.lower()
    counts = np.array([community.bands for community in shown])
    totals = counts.sum(axis=1)
    shares = 100 * counts / totals[:, None]
    lefts = shares.cumsum(axis=1) - shares

    def draw(axes: "Axes", palette: Palette) -> None:
        rows = range(len(shown))
        for n, band in enumerate(bands):
            axes.barh(rows, shares[:, n], BAR, lefts[:, n], color=palette.bands[n], label=band.name.capitalize())
        axes.set_yticks(rows, [f"{_shortened(c.name)} ({total:,})" for c, total in zip(shown, totals, strict=True)])
        axes.set(xlim=(0, 100), ylim=(len(shown) - 0.5, -0.5), xticks=range(0, 101, 25))
        axes.xaxis.set_major_formatter("{x:.0f}%")
        flags = axes.secondary_yaxis("right")
        flags.set_yticks(
            rows, [percent(c.flagged, total) for c, total in zip(shown, totals, strict=True)], color=palette.flag
        )
        flags.set_ylabel(f"With {flag}", color=palette.flag)
        axes.figure.legend(loc="outside upper right", ncols=len(bands), handlelength=1, borderpad=0, columnspacing=1.2)

    some = (
        f"; the {len(shown)} largest of {len(figures.communities):,}" if len(shown) < len(figures.communities) else ""
    )
    return Chart(
        "Bands by community",
        f"Rated posts in brackets{some}",
        [
            ("community", *(band.name for band in bands), f"with {flag}"),
            *((c.name, *c.bands.tolist(), c.flagged) for c in figures.communities),
        ],
        [
            Mark(
                (lefts[row, n], row - BAR / 2, lefts[row, n] + shares[row, n], row + BAR / 2),
                f"{community.name}, {band.name}: {posts:,} of {totals[row]:,} ({percent(posts, totals[row])})",
                Selection(community=community.number, band=n),
            )
            for row, community in enumerate(shown)
            for n, (band, posts) in enumerate(zip(bands, community.bands, strict=True))
            if posts
        ],
        draw,
    )


def trend_chart(trend: Trend, scheme: Scheme) -> Chart:
    edges = trend.starts.astype("datetime64[D]")
    days = edges.astype(float)
    middles = (days[:-1] + days[1:]) / 2
    periods = [(str(trend.starts[n]), trend.posts[n], trend.mean[n], n) for n in np.flatnonzero(trend.posts)]

    def draw(axes: "Axes", palette: Palette) -> None:
        _shade_bands(axes, palette, scheme, top=max(np.nanmax(trend.mean) + 1, scheme.bands[2].start + 1.5))
        axes.plot(middles, trend.mean, "o-", color=palette.accent, markersize=4.5, linewidth=1.8)
        _date_axis(axes, days[0], days[-1])

    return Chart(
        f"Mean severity by {trend.unit}",
        counted(trend.posts.sum(), "rated post with a date", "rated posts with dates"),
        [(trend.unit, "rated_posts", "mean_severity"), *(period[:3] for period in periods)],
        [
            Mark(
                (middles[n], mean, middles[n], mean),
                f"{name}: mean {mean:.1f} over {counted(posts, 'post')}",
                Selection(first_day=edges[n].item(), last_day=(edges[n + 1] - 1).item()),
            )
            for name, posts, mean, n in periods
        ],
        draw,
    )


def timeline_chart(timeline: Results, pseudonym: str) -> Chart:
    """One person's rated posts: by date if all have one, otherwise in their order."""
    scheme, rated = timeline.scheme, timeline.take(timeline.rated)
    by_date = bool(len(rated)) and not np.isnan(rated.time).any()
    x = rated.time / DAY_SECONDS if by_date else np.flatnonzero(timeline.rated) + 1.0
    y, crowded = rated.severity, len(rated) > MOST_JOINED_POSTS
    rows = [
        (post_name(post), iso_day(time), int(severity), scheme.bands[band].name, int(flagged))
        for post, time, severity, band, flagged in zip(
            rated.post, rated.time, y, rated.band, rated.flagged, strict=True
        )
    ]

    def draw(axes: "Axes", palette: Palette) -> None:
        _shade_bands(axes, palette, scheme, top=scheme.highest_severity + 0.7)
        if crowded:  # joining every post would be a thicket
            window = np.ones(max(RUNNING_POSTS, len(y) // 25))
            means = [np.convolve(values, window / len(window), "valid") for values in (x, y)]
            axes.plot(*means, color=palette.text, linewidth=1.5, zorder=4, label=f"Mean of {len(window)} posts")
        else:
            axes.plot(x, y, color=palette.accent, linewidth=1.4)
        size, plain = 9 if crowded else 30, ~rated.flagged
        axes.scatter(x[plain], y[plain], size, palette.accent, linewidths=0, zorder=3, label="Post")
        flagged = x[~plain], y[~plain]
        axes.scatter(*flagged, size * 1.6, palette.flag, marker="D", linewidths=0, zorder=3, label=scheme.flag_title)
        axes.figure.legend(loc="outside upper right", ncols=3, handletextpad=0.3, borderpad=0)
        if by_date:
            margin = max(1, 0.03 * np.ptp(x))
            _date_axis(axes, x.min() - margin, x.max() + margin)
        else:
            axes.set(xlabel="Post, in order", xlim=(0.5, len(timeline) + 0.5))
            axes.locator_params(axis="x", integer=True, min_n_ticks=1)

    unrated = len(timeline) - len(rated)
    return Chart(
        f"{pseudonym}: severity over time",
        counted(len(rated), "rated post") + (f"; {unrated:,} not rated, and not shown" if unrated else ""),
        [("id", "date", "severity", "band", scheme.flag_title.lower()), *rows],
        [
            Mark(
                (at, severity, at, severity),
                f"{day or name}: {band} ({severity})" + f", {scheme.flag_title.lower()}" * flagged,
                post,
            )
            for at, post, (name, day, severity, band, flagged) in zip(x, rated.post.tolist(), rows, strict=True)
        ],
        draw,
    )


def _shade_bands(axes: "Axes", palette: Palette, scheme: Scheme, top: float) -> None:
    edges = [-0.7, *(band.start - 0.5 for band in scheme.bands[1:]), np.inf]
    shown = [(n, low, min(edges[n + 1], top)) for n, low in enumerate(edges) if low < top]
    for n, low, high in shown:
        axes.axhspan(low, high, color=palette.bands[n], alpha=0.22, linewidth=0)
    axes.set(ylim=(edges[0], top), ylabel="Severity", yticks=range(0, int(top) + 1, 2))
    names = axes.secondary_yaxis("right")
    names.set_yticks(
        [(low + high) / 2 for _, low, high in shown], [scheme.bands[n].name for n, _, _ in shown], color=palette.muted
    )


def _date_axis(axes: "Axes", first_day: float, last_day: float) -> None:
    """Days since 1970 are matplotlib's own unit. Ticks are never finer than a day."""
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    padding = max(0, 5 - (last_day - first_day)) / 2
    locator = AutoDateLocator(minticks=3, maxticks=9)
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    axes.set_xlim(first_day - padding, last_day + padding)


def _shortened(name: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= 22 else f"{name[:21]}…"
