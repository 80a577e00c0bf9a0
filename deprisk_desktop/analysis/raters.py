"""Several raters' answers to the same posts, as the categories of one measure."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from deprisk_desktop.analysis.agreement import Agreement, agreement
from deprisk_desktop.analysis.units import grouping_by
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.schemes import Kind

COMBINED = "Combined"
MOST_CONDITIONS = 5


@dataclass(frozen=True, eq=False)
class Raters:
    results: Results  # for its posts and its measure
    names: list[str]
    answers: np.ndarray  # by rater, post and question
    trials: dict[str, np.ndarray] = field(default_factory=dict)  # likewise, of each rater that has several

    @property
    def categories(self) -> list[str]:
        """A severity counts by its band."""
        measure = self.results.measure
        if measure.kind == Kind.NUMERIC and not measure.named_ranges:
            return [str(value) for value in range(measure.lowest, measure.highest + 1)]
        return [band.name for band in measure.bands]

    @cached_property
    def ratings(self) -> np.ndarray:
        return self.categorised(self.answers)

    @cached_property
    def disputed(self) -> np.ndarray:
        """The rows on which any answer differs, or that of the chosen question; the widest gap first."""
        question = self.results.measure.question
        answers = self.answers if question is None else self.answers[..., [question]]
        gaps = np.nan_to_num(np.fmax.reduce(answers) - np.fmin.reduce(answers)).sum(axis=1)
        return np.argsort(-gaps, kind="stable")[: np.count_nonzero(gaps)]

    def categorised(self, answers: np.ndarray) -> np.ndarray:
        """By post and rater, with -1 for none."""
        measure = self.results.measure
        scores = measure.score(self.results.scheme, answers)
        if measure.kind == Kind.NUMERIC and not measure.named_ranges:
            return np.nan_to_num(scores - measure.lowest, nan=-1).astype(int).T
        return measure.band_numbers(scores).T

    def conditions(self, by: str | None) -> dict[str, np.ndarray]:
        """The rows of all together, and of the largest groups."""
        grouping = grouping_by(self.results, by)
        names = grouping.names[:MOST_CONDITIONS] if len(grouping.names) > 1 else []
        groups = {f"{name} " if name == COMBINED else name: grouping.group == n for n, name in enumerate(names)}
        return {COMBINED: np.ones(len(self.results), bool)} | groups

    def agreement(self, ratings: np.ndarray, weights: str) -> Agreement:
        return agreement(ratings, len(self.categories), self.results.measure.ordered, weights)
