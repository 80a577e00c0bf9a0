"""A questionnaire's scores against the posts of the days before."""

from typing import TYPE_CHECKING

import numpy as np

from deprisk_desktop.analysis.validity import Validity
from deprisk_desktop.domain.posts import iso_day
from deprisk_desktop.domain.results import Listing, Results
from deprisk_desktop.domain.wording import counted, shortened
from deprisk_desktop.reports.figures import Chart, Mark
from deprisk_desktop.reports.palette import Palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_JOINED = 400


def validity_chart(found: Validity, results: Results) -> Chart:
    windows, measure, name = found.windows, results.measure, shortened(found.instrument, 30)
    rows = np.flatnonzero(~np.isnan(windows.severity))
    x, y, person = windows.severity[rows], windows.score[rows], windows.person[rows]

    def draw(axes: Axes, palette: Palette) -> None:
        for each in np.unique(person).tolist() if len(rows) <= MOST_JOINED else ():
            axes.plot(x[person == each], y[person == each], color=palette.border, linewidth=0.9, zorder=1)
        axes.scatter(x, y, 22, palette.accent, linewidths=0, alpha=0.8, zorder=2)
        if found.cutoff is not None:
            axes.axhline(found.cutoff, color=palette.muted, linewidth=0.8, linestyle="--")
        axes.set(xlabel=f"{measure.title} in the {found.days} days before", ylabel=name)
        axes.spines["left"].set_visible(True)

    marks = []
    for row in rows.tolist():
        who = f"{results.names.people[windows.person[row]]}, {iso_day(windows.time[row])}"
        text = (
            f"{who}: {name} {windows.score[row]:g}; {windows.severity[row]:.2f} over "
            f"{counted(len(windows.posts[row]), 'post')}"
        )
        marks.append(Mark((windows.severity[row], windows.score[row]) * 2, text, Listing(who, windows.posts[row].copy)))
    at = "no cut-off is set" if found.cutoff is None else f"{found.cutoff:g} or more: {found.positives:,} assessments"
    table = [
        ("statistic", "value", "low", "high", "p", "n"),
        ("Correlation between people", *found.between),
        ("Correlation within people", *found.within),
        (f"AUROC ({at})", *found.auroc, np.nan, len(rows)),
    ]
    caption = (
        f"n = {counted(len(rows), 'assessment')} of {counted(len(np.unique(person)), 'person', 'people')}; left out "
        f"for too few rated posts: {len(windows.person) - len(rows) + found.unmatched:,}. A window's score is "
        f"{found.rule}. Lines join one person's. Intervals are 95%."
    )
    return Chart(f"{name} and {measure.title.lower()}", caption, table, marks, draw).of(results.run)
