"""Each person's posts in order, and a line of figures about them."""

from dataclasses import dataclass

import numpy as np

from deprisk_desktop.domain.results import Results


@dataclass(frozen=True)
class People:
    """Every array has a row a person. The last four are NaN for a person with no rated post."""

    results: Results
    order: np.ndarray  # of its rows: by person, and then in time
    person: np.ndarray
    start: np.ndarray  # where the person's posts begin in that order
    posts: np.ndarray
    rated: np.ndarray
    flagged: np.ndarray
    mean: np.ndarray
    peak: np.ndarray  # the gravest score
    usual: np.ndarray  # their commonest band, for options that have no order and so no mean

    def __len__(self) -> int:
        return len(self.person)

    def timeline(self, row: int) -> Results:
        return self.results.take(self.order[self.start[row] : self.start[row] + self.posts[row]])


def people(results: Results) -> People:
    order = results.timeline_order()
    start = np.flatnonzero(np.diff(results.person[order], prepend=0))
    score, band = results.score[order], results.band[order]
    rated = np.add.reduceat(~np.isnan(score), start)
    in_band = [np.add.reduceat(band == number, start) for number in range(len(results.measure.bands))]
    return People(
        results=results,
        order=order,
        person=results.person[order[start]],
        start=start,
        posts=np.diff(start, append=len(order)),
        rated=rated,
        flagged=np.where(rated, np.add.reduceat(results.flagged[order], start), np.nan),
        mean=np.add.reduceat(np.nan_to_num(score), start, dtype=float) / np.where(rated, rated, np.nan),
        peak=results.measure.gravest.reduceat(score, start),
        usual=np.where(rated, np.argmax(in_band, axis=0), np.nan),
    )
