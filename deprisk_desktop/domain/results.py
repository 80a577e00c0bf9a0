"""Posts and one run's ratings of them, as columns: what every view, statistic and export reads."""

from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any, Self

import numpy as np

from deprisk_desktop.domain.measures import Measure
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.schemes import Scheme

DAY_SECONDS = 86_400


@dataclass(frozen=True)
class Names:
    """What the numbers in the columns stand for."""

    people: dict[int, str]  # pseudonyms
    communities: dict[int, str]
    datasets: dict[int, str]


@dataclass(frozen=True)
class Selection:
    """A filter. None leaves that side open; a date limit leaves out undated posts."""

    dataset: int | None = None
    community: int | None = None
    first_day: date | None = None
    last_day: date | None = None
    band: int | None = None  # of the measure; -1 for the posts that are not rated
    label: int | None = None  # among the scheme's

    def admits(self, dataset: np.ndarray, community: np.ndarray, time: np.ndarray) -> np.ndarray:
        """By what the posts are, whatever their ratings."""
        keep = np.ones(len(time), bool)
        if self.dataset is not None:
            keep &= dataset == self.dataset
        if self.community is not None:
            keep &= community == self.community
        if self.first_day:
            keep &= time >= _midnight(self.first_day)
        if self.last_day:
            keep &= time < _midnight(self.last_day) + DAY_SECONDS
        return keep


@dataclass(frozen=True, eq=False)
class Results:
    """Every array has a row a post. A missing number is NaN, and a missing person or community is 0."""

    run: Run | None
    scheme: Scheme
    measure: Measure
    names: Names
    post: np.ndarray
    person: np.ndarray
    community: np.ndarray
    dataset: np.ndarray
    time: np.ndarray
    position: np.ndarray
    answers: np.ndarray
    probabilities: np.ndarray
    not_rated: np.ndarray  # of str: the cause, or "" for a rated post
    changes: np.ndarray  # MIND's switch and escalation; other schemes have no columns here

    def __len__(self) -> int:
        return len(self.post)

    @cached_property
    def score(self) -> np.ndarray:
        question = self.measure.question
        return self.scheme.severity(self.answers) if question is None else self.answers[:, question]

    @cached_property
    def band(self) -> np.ndarray:
        return self.measure.band_numbers(self.score)

    @cached_property
    def rated(self) -> np.ndarray:
        return ~np.isnan(self.score)

    @cached_property
    def answered(self) -> np.ndarray:
        """On any question, whereas `rated` is on the measure."""
        return ~np.isnan(self.answers).all(axis=1)

    @property
    def gravity(self) -> np.ndarray:
        """For putting the gravest first. A flag breaks a tie."""
        return (-self.score if self.measure.positive else self.score) + self.flagged / 2

    @cached_property
    def flagged(self) -> np.ndarray:
        return self.scheme.flagged(self.answers)

    def timeline_order(self) -> np.ndarray:
        """The rows that have an author: by person, date, the file's position column and import.

        Undated posts come last, unless all of that person's have a position, which then decides.
        """
        undated, unplaced = (np.bincount(self.person, np.isnan(each)) > 0 for each in (self.time, self.position))
        time = np.where((undated & ~unplaced)[self.person], 0, self.time)
        order = np.lexsort((self.post, self.position, time, self.person))
        return order[self.person[order] > 0]

    def take(self, rows: np.ndarray | slice) -> Self:
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        taken: dict[str, Any] = {name: value[rows] for name, value in columns.items() if isinstance(value, np.ndarray)}
        return replace(self, **taken)

    def select(self, selection: Selection) -> Self:
        keep = selection.admits(self.dataset, self.community, self.time)
        if selection.band is not None:
            keep &= self.band == selection.band
        if selection.label is not None:
            label = self.scheme.labels[selection.label]
            keep &= self.answers[:, label.question] == label.value
        return self if keep.all() else self.take(keep)


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()
