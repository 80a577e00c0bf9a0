"""A learned model of moments of change: each post in its context, both ways along the timeline, with the time gaps.

It is linear, so that the few dozen timelines that a lab has can teach it, and in a moment.
"""

import numpy as np

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.results import DAY_SECONDS, Results
from deprisk_desktop.domain.schemes import Question, Scheme
from deprisk_desktop.raters.teaching import VECTOR_WIDTH

SCHEME = Scheme("changes", "Moments of change", tuple(Question(name, name.capitalize()) for name in mind.CHANGES))
NEIGHBOURS = (-3, -2, -1, 1, 2)


def context_features(ordered: Results, vectors: np.ndarray) -> np.ndarray:
    """The posts are rated, and by person and then in order. A neighbour that is not there counts as no different."""
    rows, levels = np.arange(len(ordered)), ordered.answers[:, : mind.PRESENCES.stop]
    first, last = (
        np.searchsorted(ordered.person, ordered.person),
        np.searchsorted(ordered.person, ordered.person, "right") - 1,
    )
    meaning, by_rule = vectors[:, -VECTOR_WIDTH:], np.abs(np.nan_to_num(ordered.changes))
    unit = meaning / np.linalg.norm(meaning, axis=1, keepdims=True)
    columns = [levels, np.abs(levels - np.median(levels, axis=0)), by_rule, rows == first, rows == last]
    for offset in NEIGHBOURS:
        other = (rows + offset).clip(first, last)
        moved, days = levels - levels[other], np.abs(np.nan_to_num(ordered.time - ordered.time[other])) / DAY_SECONDS
        jump = np.abs(moved[:, mind.WELLBEING])
        columns += [moved, np.abs(moved), jump > 1, jump > 2, np.log1p(days), jump / (1 + np.log1p(days))]
        columns += [(unit * unit[other]).sum(axis=1), by_rule[other] * (other != rows)[:, None]]
    return np.column_stack([*columns, meaning]).astype(np.float32)
