"""Posts and one run's ratings of them, as columns: what every view, statistic and export reads."""

from dataclasses import dataclass, fields, replace
from datetime import UTC, date, datetime, time
from functools import cached_property
from typing import Any, Self

import numpy as np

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
    band: int | None = None  # -1 for the posts that are not rated
    question: int | None = None  # answered yes


@dataclass(frozen=True, eq=False)
class Results:
    """Every array has a row a post. A missing number is NaN, and a missing person or community is 0."""

    run: Run | None
    scheme: Scheme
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

    def __len__(self) -> int:
        return len(self.post)

    @cached_property
    def severity(self) -> np.ndarray:
        return self.scheme.severity(self.answers)

    @cached_property
    def band(self) -> np.ndarray:
        return self.scheme.band_numbers(self.severity)

    @cached_property
    def rated(self) -> np.ndarray:
        return ~np.isnan(self.severity)

    @cached_property
    def flagged(self) -> np.ndarray:
        return self.scheme.flagged(self.answers)

    def take(self, rows: np.ndarray | slice) -> Self:
        columns = {field.name: getattr(self, field.name) for field in fields(self)}
        taken: dict[str, Any] = {name: value[rows] for name, value in columns.items() if isinstance(value, np.ndarray)}
        return replace(self, **taken)

    def select(self, selection: Selection) -> Self:
        keep = np.ones(len(self), bool)
        if selection.dataset is not None:
            keep &= self.dataset == selection.dataset
        if selection.community is not None:
            keep &= self.community == selection.community
        if selection.first_day:
            keep &= self.time >= _midnight(selection.first_day)
        if selection.last_day:
            keep &= self.time < _midnight(selection.last_day) + DAY_SECONDS
        if selection.band is not None:
            keep &= self.band == selection.band
        if selection.question is not None:
            keep &= self.answers[:, selection.question] == 1
        return self if keep.all() else self.take(keep)


def _midnight(day: date) -> float:
    return datetime.combine(day, time(), UTC).timestamp()
