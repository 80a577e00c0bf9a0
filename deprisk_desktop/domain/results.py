"""Posts and one run's ratings of them, as columns: what every view, statistic and export reads."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from deprisk_desktop.domain.measures import Measure
from deprisk_desktop.domain.participants import Assessment
from deprisk_desktop.domain.ratings import NOT_ANNOTATED, Run
from deprisk_desktop.domain.schemes import Scheme

DAY_SECONDS = 86_400


@dataclass(frozen=True, eq=False)
class Field:
    """Another column of the posts' table or of the roster, by which they can be filtered and grouped."""

    values: list[str]
    codes: np.ndarray  # by a post's id: a place among the values, counted from 1, or 0 for none
    of_roster: bool = False


@dataclass(frozen=True)
class Names:
    """What the numbers in the columns stand for."""

    people: dict[int, str]  # pseudonyms, or study ids
    communities: dict[int, str]
    datasets: dict[int, str]
    fields: dict[str, Field] = field(default_factory=dict)
    assessments: dict[int, list[Assessment]] = field(default_factory=dict)  # by person


@dataclass(frozen=True)
class Selection:
    """A filter. None leaves that side open; a date limit leaves out undated posts."""

    dataset: int | None = None
    community: int | None = None
    first_day: date | None = None
    last_day: date | None = None
    band: int | None = None  # of the measure; -1 for the posts that are not rated
    label: int | None = None  # among the scheme's
    where: tuple[str, str] | None = None  # a field, and one of its values

    def admits(self, posts: Any, names: Names) -> np.ndarray:
        """By what the posts are, whatever their ratings. `posts` has their columns by name."""
        dataset, community, time = posts["dataset"], posts["community"], posts["time"]
        keep = np.ones(len(time), bool)
        if self.where:
            column, value = names.fields.get(self.where[0]), self.where[1]
            keep &= (
                column.codes[posts["post"]] == column.values.index(value) + 1
                if column and value in column.values
                else False
            )
        if self.dataset is not None:
            keep &= dataset == self.dataset
        if self.community is not None:
            keep &= community == self.community
        if self.first_day:
            keep &= time >= midnight(self.first_day)
        if self.last_day:
            keep &= time < midnight(self.last_day) + DAY_SECONDS
        return keep


class Listing(NamedTuple):
    """The posts behind a mark on a chart, which are found only when someone asks."""

    title: str
    posts: Callable[[], np.ndarray]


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
    changes_of: Callable[[Results], np.ndarray] | None = None  # it knows the whole timelines, whatever is taken

    def __len__(self) -> int:
        return len(self.post)

    @cached_property
    def changes(self) -> np.ndarray:
        """MIND's switch and escalation; other schemes have no columns here."""
        return self.changes_of(self) if self.changes_of else self.answers[:, :0]

    @cached_property
    def score(self) -> np.ndarray:
        return self.measure.score(self.scheme, self.answers)

    @property
    def question(self) -> str | None:
        """The name of the one that is the measure, unless that is the severity."""
        return None if self.measure.question is None else self.scheme.names[self.measure.question]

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

    @property
    def clusters(self) -> np.ndarray:
        """A number for each author, and for each post that has none."""
        alone = self.person == 0
        return np.where(alone, self.person.max(initial=0) + alone.cumsum(), self.person)

    def causes(self) -> dict[str, int]:
        """Why posts are not rated, the commonest first."""
        causes = Counter(self.not_rated[~self.rated].tolist())
        causes += Counter({NOT_ANNOTATED: causes.pop("", 0)})
        return dict(causes.most_common())

    def timeline_order(self) -> np.ndarray:
        """The rows that have an author: by person, date, the file's position column and import.

        Undated posts come last, unless all of that person's have a position, which then decides.
        """
        undated, unplaced = (np.bincount(self.person, np.isnan(each)) > 0 for each in (self.time, self.position))
        time = np.where((undated & ~unplaced)[self.person], 0, self.time)
        order = np.lexsort((self.post, self.position, time, self.person))
        return order[self.person[order] > 0]

    def timeline_of(self, person: int) -> Self:
        own = self.take(self.person == person)
        return own.take(own.timeline_order())

    def take(self, rows: np.ndarray | slice) -> Self:
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            if rows.all():
                return self
            rows = np.flatnonzero(rows)
        taken: dict[str, Any] = {
            each.name: value[rows] if isinstance(rows, slice) else value.take(rows, axis=0)
            for each in fields(self)
            if isinstance(value := getattr(self, each.name), np.ndarray)
        }
        return replace(self, **taken)

    def select(self, selection: Selection) -> Self:
        keep = selection.admits(vars(self), self.names)
        if selection.band is not None:
            keep &= self.band == selection.band
        if selection.label is not None:
            label = self.scheme.labels[selection.label]
            keep &= self.answers[:, label.question] == label.value
        return self.take(keep)


def midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()
