"""A measure is the one figure a post that views band, average and plot: the severity, or one question's answer."""

from dataclasses import dataclass

import numpy as np

from deprisk_desktop.domain.schemes import Band, Kind, Question, Scheme

MOST_RANGES = 5


@dataclass(frozen=True)
class Measure:
    title: str
    question: int | None  # None for the weighted sum
    kind: Kind
    bands: tuple[Band, ...]
    highest: int
    named_ranges: bool = False  # its bands are ranges of a number, with names of their own
    positive: bool = False  # a higher score is a better one

    def score(self, scheme: Scheme, answers: np.ndarray) -> np.ndarray:
        """Along the last axis."""
        return scheme.severity(answers) if self.question is None else answers[..., self.question]

    @property
    def gravest_band(self) -> int:
        return 0 if self.positive else len(self.bands) - 1

    @property
    def gravest(self) -> np.ufunc:
        """The graver of two scores, passing over a missing one."""
        return np.fmin if self.positive else np.fmax

    @property
    def gravest_title(self) -> str:
        return "Lowest" if self.positive else "Peak"

    @property
    def lowest(self) -> int:
        return self.bands[0].start

    @property
    def ordered(self) -> bool:
        return self.kind != Kind.ONE_OF

    def band_numbers(self, scores: np.ndarray) -> np.ndarray:
        """Indexes into `bands`; -1 where the score is missing."""
        numbers = np.searchsorted([band.start for band in self.bands], scores, side="right") - 1
        return np.where(np.isnan(scores), -1, numbers)

    def band_range(self, number: int) -> str:
        last = self.bands[number + 1].start - 1 if number + 1 < len(self.bands) else self.highest
        return _range(self.bands[number].start, last)

    def band_title(self, number: int) -> str:
        name = self.bands[number].name
        return f"{name} ({self.band_range(number)})" if self.named_ranges else name

    def say(self, score: float) -> str:
        """With its band, where that tells more."""
        band = self.bands[int(self.band_numbers(np.array(score)))].name
        return f"{band} {score:.0f}" if self.named_ranges else self.say_value(score)

    def say_value(self, score: float) -> str:
        return f"{score:.0f}" if self.kind == Kind.NUMERIC else self.bands[int(score)].name

    def say_mean(self, mean: float) -> str:
        """Options in order count from 0."""
        return f"{mean:.0%}" if self.kind == Kind.YES_NO else f"{mean:.1f}"


def measures_of(scheme: Scheme) -> list[Measure]:
    """The first is the default."""
    measures = [_of_question(number, question) for number, question in enumerate(scheme.questions)]
    if scheme.weighted:
        lowest, highest = severity_limits(scheme)
        bands = scheme.bands or _ranges(lowest, highest)
        measures.insert(0, Measure("Severity", None, Kind.NUMERIC, bands, highest, bool(scheme.bands)))
    return measures


def severity_limits(scheme: Scheme) -> tuple[int, int]:
    ends = [sorted(q.weight * q.values[end] for end in (0, -1)) for q in scheme.questions]
    return sum(low for low, _ in ends), sum(high for _, high in ends)


def _of_question(number: int, question: Question) -> Measure:
    values = question.values
    if question.kind == Kind.NUMERIC:
        bands = _ranges(values[0], values[-1])
    else:
        bands = tuple(Band(question.say(value), value) for value in values)
    return Measure(question.title, number, question.kind, bands, values[-1], positive=question.positive)


def _ranges(lowest: int, highest: int) -> tuple[Band, ...]:
    parts = np.array_split(np.arange(lowest, highest + 1), min(MOST_RANGES, highest - lowest + 1))
    return tuple(Band(_range(int(part[0]), int(part[-1])), int(part[0])) for part in parts)


def _range(first: int, last: int) -> str:
    return str(first) if first == last else f"{first}–{last}" if first >= 0 else f"{first} to {last}"
