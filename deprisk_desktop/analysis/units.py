"""Posts or people, in groups: what every comparison counts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from deprisk_desktop.analysis.estimates import Clusters
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.participants import PersonRule
from deprisk_desktop.domain.results import Results

POSTS, PEOPLE = UNITS = ("posts", "people")
COMMUNITY, DATASET = "community", "dataset"
EVERYONE, NO_GROUP = "All", "(none)"
MOST_GROUPS = 60


@dataclass(frozen=True)
class Grouping:
    title: str
    names: list[str]  # the largest first
    group: np.ndarray  # by post; -1 for none of them
    left_out: int = 0  # smaller groups


def groupings(results: Results) -> list[str]:
    """The first is the default."""
    names = results.names
    return [*[COMMUNITY] * bool(names.communities), *names.fields, DATASET]


def grouping_by(results: Results, title: str | None) -> Grouping:
    names, known = results.names, {name.casefold(): name for name in reversed(groupings(results))}
    if not (found := known.get((title or groupings(results)[0]).casefold())):
        raise DepRiskError(f'The posts cannot be grouped by "{title}". Choose from: {", ".join(groupings(results))}.')
    if field := names.fields.get(found):
        codes, words = field.codes[results.post], dict(enumerate(field.values, 1))
    else:
        codes, words = (
            (results.community, names.communities) if found == COMMUNITY else (results.dataset, _dataset_names(results))
        )
    sizes = np.bincount(codes)
    present = [code for code in np.argsort(-sizes, kind="stable").tolist() if sizes[code]]
    places, shown = np.full(len(sizes), -1), present[:MOST_GROUPS]
    places[shown] = np.arange(len(shown))
    return Grouping(found, [words.get(code, NO_GROUP) for code in shown], places[codes], len(present) - len(shown))


def _dataset_names(results: Results) -> dict[int, str]:
    """One person's file is often named after them, so it goes by their pseudonym."""
    names, width = results.names, int(results.person.max(initial=0)) + 1
    dataset, person = np.divmod(np.unique(results.dataset.astype(np.int64) * width + results.person), width)
    alone = (np.bincount(dataset)[dataset] == 1) & (person > 0)
    own = zip(dataset[alone].tolist(), person[alone].tolist(), strict=True)
    return names.datasets | {number: f"{names.people[author]}, dataset {number}" for number, author in own}


class Units:
    """The rated posts or, where people are the unit, each person once in each group that they posted in."""

    def __init__(self, results: Results, group: np.ndarray, groups: int, rule: PersonRule | None) -> None:
        """With a rule, people are the unit. A post with no author is then left out, and otherwise stands alone."""
        self.results, self.groups, self.of_people = results, groups, rule is not None
        self._rows = rows = np.flatnonzero(results.rated & (group >= 0) & ((results.person > 0) | (rule is None)))
        person, score = results.person[rows].astype(np.int64), results.score[rows].astype(float)
        width = int(person.max(initial=0)) + 1
        self._unit: np.ndarray | None = None
        if rule is None:
            self.group, self.cluster, self.score = (
                group[rows],
                np.where(person > 0, person, width + np.arange(len(rows))),
                score,
            )
            return
        cells, unit = np.unique(group[rows].astype(np.int64) * width + person, return_inverse=True)
        scores = rule.scores(score, unit, len(cells), results.measure.positive)
        kept = ~np.isnan(scores)
        self._rows, self._unit = rows[kept[unit]], (kept.cumsum() - 1)[unit[kept[unit]]]
        (self.group, self.cluster), self.score = np.divmod(cells[kept], width), scores[kept]

    def __len__(self) -> int:
        return len(self.group)

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters(self.group, self.groups, self.cluster)

    @cached_property
    def whole_score(self) -> np.ndarray:
        """A person's is rounded, with a half going up."""
        return np.floor(self.score + 0.5)

    def each(self, by_post: np.ndarray) -> np.ndarray:
        """A figure for each unit: for a person, the mean over their posts that have it."""
        values = by_post[self._rows]
        if self._unit is None:
            return values
        with np.errstate(invalid="ignore"):
            return np.bincount(self._unit, np.nan_to_num(values), len(self)) / np.bincount(
                self._unit, ~np.isnan(values), len(self)
            )

    def in_band(self, number: int) -> np.ndarray:
        """A person has no one option of several in no order, but a share of posts with each."""
        measure = self.results.measure
        return (
            measure.band_numbers(self.whole_score) == number
            if measure.ordered
            else self.each(self.results.band == number)
        )

    def with_label(self, number: int) -> np.ndarray:
        label = self.results.scheme.labels[number]
        answers = self.results.answers[:, label.question]
        given = answers == label.value
        return self.each(np.where(np.isnan(answers), np.nan, given) if np.isnan(answers[self._rows]).any() else given)

    def posts(self, units: np.ndarray, only: np.ndarray | None = None) -> np.ndarray:
        """The ids of these units' posts and, of them, `only` these."""
        rows = self._rows[units if self._unit is None else units[self._unit]]
        return self.results.post[rows if only is None else rows[only[rows]]]


@dataclass(frozen=True)
class Comparison:
    """A run's results, as they are to be compared."""

    results: Results
    grouping: Grouping
    rule: PersonRule | None = None

    @cached_property
    def units(self) -> Units:
        return self.split(self.grouping.group, len(self.grouping.names))

    @cached_property
    def everyone(self) -> Units:
        return self.split(np.zeros(len(self.results), int), 1)

    def split(self, group: np.ndarray, groups: int) -> Units:
        return Units(self.results, group, groups, self.rule)

    def pooled(self) -> Comparison:
        return replace(self, grouping=Grouping(self.grouping.title, [EVERYONE], np.zeros(len(self.results), int)))
