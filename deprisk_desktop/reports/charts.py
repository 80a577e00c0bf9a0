"""The charts of shares: each is its data, its marks, and how to draw it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from deprisk_desktop.analysis.overview import Overview
from deprisk_desktop.domain import mind
from deprisk_desktop.domain.results import Selection
from deprisk_desktop.domain.wording import capitalised, counted, percent, shortened
from deprisk_desktop.reports.figures import Chart, Mark
from deprisk_desktop.reports.palette import Palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_COMMUNITIES = 12
BAR = 0.62
LEGEND_COLUMNS = 5


def bands_chart(figures: Overview) -> Chart:
    measure, flag = figures.measure, figures.scheme.flag_title.lower()
    bars = [
        (capitalised(measure.band_title(n)), posts, figures.rated, Selection(band=n))
        for n, posts in enumerate(figures.bands)
    ]
    notes = [f"{flagged:,} with {flag}" if flagged else "" for flagged in figures.flagged_by_band]
    title = f"{measure.title} bands" if measure.named_ranges else measure.title
    return _share_bars(title, "band", bars, figures.rated, lambda palette: palette.bands(measure), notes).of(
        figures.run
    )


def labels_chart(figures: Overview) -> Chart:
    """Yes/no questions by their rates; with options among them, in the scheme's order."""
    scheme, noun = figures.scheme, figures.scheme.label_noun
    order = list(range(len(scheme.labels)))
    if not any(question.options for question in scheme.questions):
        order = np.argsort(-figures.given, kind="stable").tolist()
    order = [n for n in order if figures.asked[n]]
    bars = [(scheme.labels[n].title, figures.given[n], figures.asked[n], Selection(label=n)) for n in order]

    def colours(palette: Palette) -> list[str]:
        if scheme.is_mind:
            return [(palette.adaptive, palette.maladaptive)[mind.SUBELEMENTS[n].state] for n in order]
        return [palette.flag if scheme.questions[scheme.labels[n].question].flag else palette.accent for n in order]

    title = f"{capitalised(noun)} rates" + ", adaptive first" * scheme.is_mind
    return _share_bars(title, noun, bars, figures.rated, colours, [""] * len(bars)).of(figures.run)


def add_legend(axes: Axes, drawn: Sequence[Any], names: Sequence[str]) -> None:
    spacing: Any = {"handlelength": 1, "handletextpad": 0.5, "borderpad": 0, "columnspacing": 1.2}
    names = [capitalised(shortened(name, 16)) for name in names]
    axes.figure.legend(drawn, names, loc="outside upper right", ncols=min(len(names), LEGEND_COLUMNS), **spacing)


def _share_bars(
    title: str,
    kind: str,
    bars: Sequence[
        tuple[str, int, int, Selection]
    ],  # a name, its posts, those that it is a share of, and a way to them
    rated: int,
    colours: Callable[[Palette], Sequence[str]],
    notes: Sequence[str],
) -> Chart:
    shares = [100 * posts / whole for _, posts, whole, _ in bars]
    right = max([*shares, 1]) * 1.25

    def draw(axes: Axes, palette: Palette) -> None:
        drawn = axes.barh(range(len(bars)), shares, BAR, color=colours(palette))
        axes.set_yticks(range(len(bars)), [shortened(name, 40) for name, *_ in bars])
        labels = axes.bar_label(drawn, [percent(posts, whole) for _, posts, whole, _ in bars], padding=5)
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
        [
            (kind, "posts", "rated_posts", "share"),
            *((name, posts, whole, posts / whole) for name, posts, whole, _ in bars),
        ],
        [
            Mark((0, n - 0.45, right, n + 0.45), f"{name}: {posts:,} of {whole:,} ({percent(posts, whole)})", leads_to)
            for n, (name, posts, whole, leads_to) in enumerate(bars)
        ],
        draw,
    )


def communities_chart(figures: Overview) -> Chart:
    shown, measure, flag = figures.communities[:MOST_COMMUNITIES], figures.measure, figures.scheme.flag_title.lower()
    bands = measure.bands
    counts = np.array([community.bands for community in shown])
    totals = counts.sum(axis=1)
    shares = 100 * counts / totals[:, None]
    lefts = shares.cumsum(axis=1) - shares

    def draw(axes: Axes, palette: Palette) -> None:
        rows = range(len(shown))
        drawn = [axes.barh(rows, shares[:, n], BAR, lefts[:, n], color=c) for n, c in enumerate(palette.bands(measure))]
        axes.set_yticks(rows, [f"{shortened(c.name, 22)} ({total:,})" for c, total in zip(shown, totals, strict=True)])
        axes.set(xlim=(0, 100), ylim=(len(shown) - 0.5, -0.5), xticks=range(0, 101, 25))
        axes.xaxis.set_major_formatter("{x:.0f}%")
        if flag:
            flags = axes.secondary_yaxis("right")
            flags.set_yticks(
                rows, list(map(percent, (c.flagged for c in shown), totals, strict=True)), color=palette.flag
            )
            flags.set_ylabel(f"With {shortened(flag, 22)}", color=palette.flag)
        add_legend(axes, drawn, [band.name for band in bands])

    some = (
        f"; the {len(shown)} largest of {len(figures.communities):,}" if len(shown) < len(figures.communities) else ""
    )
    return Chart(
        f"{'Bands' if measure.named_ranges else measure.title} by community",
        f"Rated posts in brackets{some}",
        [
            ("community", *(band.name for band in bands), *[f"with {flag}"] * bool(flag)),
            *((c.name, *c.bands.tolist(), *[c.flagged] * bool(flag)) for c in figures.communities),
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
    ).of(figures.run)
