"""Replay people round by round, and accumulate the evidence of their writings.

The evidence is a bet against "this person's writings are distressed no more than ordinarily", spread over every
writing at which trouble might have begun. If that holds, the chance that the bet ever multiplies by 1/a is at most a
(Ville's inequality), however long they write. So it cannot drift, and it still notices a late onset.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from deprisk_desktop.analysis.policies import SEQUENTIAL, Policy, preset_met
from deprisk_desktop.domain.odds import sigmoid
from deprisk_desktop.domain.results import Results

ORDINARY_RATE = 0.03  # the most mean distress that is ordinary
TROUBLED_RATES = (0.1, 0.25)
# Where distress starts to count, and counts in full: on the weighted mean probability, and on a grave answer's.
BROAD, PLAIN = (0.44, 0.48), (0.62, 0.7)
THREADS = np.dtype([("person", "i8"), ("round", "i8"), ("post", "i8")])
MOST_BEHIND = 10


@dataclass(frozen=True, eq=False)
class Rounds:
    """A round is one writing or, of imported threads, all that its subject wrote in one."""

    posts: Results  # by person, and in order
    row: np.ndarray  # by post: its person's place among the `people`
    round: np.ndarray  # by post, from 1
    people: np.ndarray
    rounds: np.ndarray  # by person, with those in which they wrote nothing

    @classmethod
    def of(cls, results: Results, threads: np.ndarray | None = None) -> Rounds:
        """`threads` are in order, with a row for each of the subject's posts, or one with post 0 if there is none."""
        order, threads = results.timeline_order(), np.empty(0, THREADS) if threads is None else threads
        people = np.flatnonzero(np.bincount(np.concatenate([results.person[order], threads["person"]]).astype(int)))
        number = np.zeros(len(order), int)
        rounds = np.zeros(len(people), int)
        if len(threads):  # they come after any other writings
            np.maximum.at(rounds, np.searchsorted(people, threads["person"]), threads["round"].clip(1))
            by_post = np.zeros(max(results.post.max(initial=0), threads["post"].max()) + 1, int)
            by_post[threads["post"][::-1]] = threads["round"][::-1].clip(1)  # a post counts where it first appears
            order = order[np.lexsort((by_post[results.post[order]], results.person[order]))]
            number = by_post[results.post[order]]
        row = np.searchsorted(people, results.person[order])
        alone = np.bincount(row[number == 0], minlength=len(people))
        first = np.searchsorted(row, np.arange(len(people)))
        number = np.where(number, number + alone[row], np.arange(len(row)) - first[row] + 1)
        return cls(results.take(order), row, number, people, rounds + alone)

    def of_person(self, row: int) -> slice:
        return slice(*np.searchsorted(self.row, [row, row + 1]))


@dataclass(frozen=True, eq=False)
class Scores:
    """For each round that has one. A round with nothing readable has none, and changes nothing."""

    rounds: Rounds
    weight: np.ndarray  # by post: how much it speaks for an alert
    at: np.ndarray  # the last post of each scored round
    score: np.ndarray  # from 0 to 1: what the presets read
    evidence: np.ndarray  # in log odds: what the sequential test reads, and what ranks people
    bar: Callable[[float], np.ndarray] | None = None  # by person, for a false-alert rate; by default Ville's
    of_each_round: bool = False  # the score is not accumulated

    @cached_property
    def row(self) -> np.ndarray:
        return self.rounds.row[self.at]

    @cached_property
    def round(self) -> np.ndarray:
        return self.rounds.round[self.at]

    def bars(self, policy: Policy) -> np.ndarray:
        rate = policy.false_alerts
        return self.bar(rate) if self.bar else np.full(len(self.rounds.people), -np.log(rate))

    def alert_places(self, policy: Policy) -> np.ndarray:
        """By person: the place among these scores of their first alert, which is final; or -1."""
        if policy.name == SEQUENTIAL:
            met = self.evidence >= self.bars(policy)[self.row]
        else:
            met = by_person(self.row, self.score, lambda scores: preset_met(policy.name, scores)) > 0
        places, hits = np.full(len(self.rounds.people), -1), np.flatnonzero(met)
        first = hits[np.diff(self.row[hits], prepend=-1) > 0]
        places[self.row[first]] = first
        return places

    def alert_rounds(self, policy: Policy) -> np.ndarray:
        """By person, from 1; 0 for none."""
        return np.append(self.round, 0)[self.alert_places(policy)]

    def latest(self, values: np.ndarray, up_to: float = np.inf) -> np.ndarray:
        """By person: their last of these values by that round, or NaN."""
        found, seen = np.full(len(self.rounds.people), np.nan), np.flatnonzero(self.round <= up_to)
        last = seen[np.diff(self.row[seen], append=len(found)) > 0]
        found[self.row[last]] = values[last]
        return found

    def behind(self, row: int, place: int) -> np.ndarray:
        """The places of the posts that weigh most up to that alert or, with -1, in all; the latest first."""
        own = self.rounds.of_person(row)
        places = np.arange(own.start, own.stop if place < 0 else self.at[place] + 1)[::-1]
        places = places[self.weight[places] > 0]
        return np.sort(places[np.argsort(-self.weight[places], kind="stable")[:MOST_BEHIND]])[::-1]


def distress(results: Results) -> np.ndarray:
    """From 0 to 1, or NaN. A flagged post counts in full, as does a severity from the top of its second band."""
    measure, score, scheme = results.measure, results.score.astype(float), results.scheme
    if measure.named_ranges and len(measure.bands) > 2 and not measure.positive:
        low, high = (band.start - 1 for band in measure.bands[1:3])
        level = ((score - low) / (high - low)).clip(0, 1)
    else:
        share = (score - measure.lowest) / (measure.highest - measure.lowest)
        level = (2 * (1 - share if measure.positive else share) - 1).clip(0, 1)  # only the graver half counts
    weights = np.array([scheme.questions[label.question].weight for label in scheme.labels], np.float32)
    if measure.question is None and len(weights) == len(scheme.questions) and weights.min() >= 0:
        # A long ordinary post gets some answers by a whisker, so probabilities must bear them out.
        broad = np.interp(results.probabilities @ weights / weights.sum(), BROAD, (0, 1))
        grave = reduce(np.maximum, results.probabilities.T[weights >= weights.max().clip(max=2)])
        level = np.fmin(level, np.maximum(broad, np.interp(grave, PLAIN, (0, 1))))
    return np.where(results.flagged, 1, level)


def accumulated(rounds: Rounds, weight: np.ndarray) -> Scores:
    """The score is the chance, from even odds, that all their writings so far give."""
    at, evidence = _at_round_ends(rounds, weight)
    return Scores(rounds, weight, at, sigmoid(evidence), evidence)


def as_given(rounds: Rounds, weight: np.ndarray) -> Scores:
    """The score is each round's own, as the paper's language models gave it. The test counts each yes."""
    at, evidence = _at_round_ends(rounds, np.floor(weight + 0.5))
    return Scores(rounds, weight, at, weight[at], evidence, of_each_round=True)


def round_ends(rounds: Rounds, readable: np.ndarray) -> np.ndarray:
    """Whether each of these places among the posts is the last of them in its round."""
    return (np.diff(rounds.row[readable], append=-1) != 0) | (np.diff(rounds.round[readable], append=-1) != 0)


def by_person(row: np.ndarray, values: np.ndarray, work: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """`work` gets a matrix of all the people who have equally many values, so no person touches another."""
    found = np.empty(len(values))
    for places in _equally_long(row):
        found[places] = work(values[places])
    return found


def _equally_long(row: np.ndarray) -> Iterator[np.ndarray]:
    counts = np.bincount(row)
    starts = counts.cumsum() - counts
    for length in np.unique(counts[counts > 0]).tolist():
        yield starts[counts == length][:, None] + np.arange(length)


def _at_round_ends(rounds: Rounds, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    readable = np.flatnonzero(~np.isnan(weight))
    ends = round_ends(rounds, readable)
    return readable[ends], by_person(rounds.row[readable], weight[readable], _evidence)[ends]


def _evidence(weights: np.ndarray) -> np.ndarray:
    seen = np.arange(1, weights.shape[1] + 1)
    onset, total = -np.log(seen * (seen + 1.0)), -np.log(seen + 1.0)  # the stakes on each onset, and on those to come
    for rate in TROUBLED_RATES:
        gains = np.log1p((rate - ORDINARY_RATE) / (ORDINARY_RATE * (1 - ORDINARY_RATE)) * (weights - ORDINARY_RATE))
        sums = gains.cumsum(axis=1)
        won = sums + np.logaddexp.accumulate(onset - sums + gains, axis=1)
        total = np.logaddexp(total, won - np.log(len(TROUBLED_RATES)))
    return total
