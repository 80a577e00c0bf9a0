"""Each label's rate and the gravest band's, corrected by a coded sample."""

import warnings
from collections.abc import Sequence

import numpy as np

from deprisk_desktop.analysis.prevalence import FEWEST_CODED, Coded, corrected
from deprisk_desktop.analysis.units import EVERYONE, Comparison
from deprisk_desktop.domain.results import Listing
from deprisk_desktop.domain.wording import capitalised, counted
from deprisk_desktop.reports.estimate_charts import estimate_chart
from deprisk_desktop.reports.figures import Chart
from deprisk_desktop.reports.intervals import MOST_SERIES

METHOD = (
    "Corrected rates are the model's, plus its mean error on a random sample that people coded, weighted by each "
    "post's chance of being drawn (prediction-powered inference). Where coders differ and nobody has settled it, "
    "each counts equally. The 95% intervals are clustered by author, and allow for two more errors than were seen."
)


def prevalence_chart(comparison: Comparison, coded: Coded, width: float) -> Chart:
    results, grouping = comparison.results, comparison.grouping
    scheme, measure = results.scheme, results.measure

    def indicators(answers: np.ndarray) -> np.ndarray:
        labels = np.where(scheme.asked(answers), scheme.given(answers), np.float32(np.nan))
        if not measure.named_ranges:
            return labels
        bands = measure.band_numbers(scheme.severity(answers))[..., None]
        return np.concatenate([labels, np.where(bands < 0, np.float32(np.nan), bands == measure.gravest_band)], axis=-1)

    titles = [label.title for label in scheme.labels]
    titles += [capitalised(measure.band_title(measure.gravest_band))] * measure.named_ranges
    said = indicators(results.answers)
    truth = np.full_like(said, np.nan)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        truth[coded.weight > 0] = np.nanmean(indicators(coded.answers), axis=0)
    groups = {EVERYONE: coded.framed}
    for g, name in enumerate(grouping.names[: (MOST_SERIES - 1) * (len(grouping.names) > 1)]):
        groups[f"{name} " if name == EVERYONE else name] = coded.framed & (grouping.group == g)
    cells, posts, cluster = dict[tuple[str, str], Sequence[object]](), {}, results.clusters
    for n, title in enumerate(titles):
        for name, inside in groups.items():
            rows = np.flatnonzero(inside & ~np.isnan(said[:, n]))
            found = corrected(said[rows, n].astype(float), truth[rows, n], coded.weight[rows], cluster[rows], width)
            cells[title, name] = *found[1:4], found.model, *found[4:]
            posts[title, name] = Listing(f"{name}, {title.lower()}", results.post[rows[said[rows, n] > 0]].copy)
    outside = int((results.answered & ~coded.framed).sum())
    caption = (
        f"Corrected by {counted(int((coded.weight > 0).sum()), 'coded post')} from {coded.source}; a group needs "
        f"{FEWEST_CODED}. Intervals are 95%, clustered by author. The table has the model’s own rates, and how many "
        f"more posts to code for an interval {100 * width:g} points wide (a dash: more authors are needed)."
    ) + f" Left out, as the sample does not speak for them: {counted(outside, 'post')}." * bool(outside)
    header = scheme.label_noun, grouping.title, "corrected", "low", "high", "model", "n", "coded", "more_to_code"
    return estimate_chart("Corrected rates", caption, header, cells, "Share of posts", posts, True).of(results.run)
