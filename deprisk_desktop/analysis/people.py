"""Each person's posts in order, and a line of figures about them."""

from dataclasses import dataclass

import numpy as np

from deprisk_desktop.domain.results import Results


@dataclass(frozen=True)
class People:
    """Every array has a row a person. The last four are NaN for a person with no rated post."""

    ordered: Results  # everyone's posts, by person and then in time
    person: np.ndarray
    pseudonym: np.ndarray
    start: np.ndarray  # where the person's posts begin in `ordered`
    posts: np.ndarray
    rated: np.ndarray
    flagged: np.ndarray
    mean: np.ndarray
    peak: np.ndarray  # the gravest score
    usual: np.ndarray  # their commonest band, for options that have no order and so no mean

    def __len__(self) -> int:
        return len(self.person)

    def timeline(self, row: int) -> Results:
        return self.ordered.take(slice(self.start[row], self.start[row] + self.posts[row]))


def people(results: Results) -> People:
    ordered = results.take(results.timeline_order())
    person, start, posts = np.unique(ordered.person, return_index=True, return_counts=True)
    rated = np.add.reduceat(ordered.rated, start)
    in_band = [np.add.reduceat(ordered.band == number, start) for number in range(len(results.measure.bands))]
    return People(
        ordered=ordered,
        person=person,
        pseudonym=np.array([results.names.people[number] for number in person.tolist()], str),
        start=start,
        posts=posts,
        rated=rated,
        flagged=np.where(rated, np.add.reduceat(ordered.flagged, start), np.nan),
        mean=np.add.reduceat(np.nan_to_num(ordered.score), start, dtype=float) / np.where(rated, rated, np.nan),
        peak=results.measure.gravest.reduceat(ordered.score, start),
        usual=np.where(rated, np.argmax(in_band, axis=0), np.nan),
    )
