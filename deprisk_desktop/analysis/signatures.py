"""Signatures: the combinations of subelements that recur, across people, just before a change."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.results import Results

POSTS_BEFORE = 3
LARGEST = 3  # subelements in a combination
FEWEST_PEOPLE = 2
LEAST_STANDARD_ERRORS = 1
MOST_SIGNATURES = 10  # for each direction
MOST_SEQUENCES = 50
MOST_CANDIDATES = 2000


@dataclass(frozen=True)
class Signature:
    way: int
    labels: tuple[int, ...]  # among the scheme's
    count: int  # changes that it came before
    changes: int  # all those in that direction
    people: int
    base_count: int  # posts that it came before, change or no change
    base: int
    sequences: list[tuple[int, list[int]]]  # a person, and the posts up to and including the change

    @property
    def lift(self) -> float:
        return (self.count / self.changes) / (self.base_count / self.base)


def signatures(results: Results) -> list[Signature]:
    """Those furthest above their base rate, in standard errors. A change is a switch, or the start of an escalation."""
    ordered = results.take(results.timeline_order())
    changes = np.nan_to_num(ordered.changes)
    told = ordered.take(keep := mind.shows_a_state(ordered.answers) | changes.any(axis=1))
    changes, rows = changes[keep], np.arange(len(told))
    place = rows - np.searchsorted(told.person, told.person)
    own = told.scheme.given(told.answers) @ (1 << np.arange(len(mind.SUBELEMENTS)))
    before = np.zeros(len(told), np.int64)
    for back in range(1, POSTS_BEFORE + 1):
        before[place >= back] |= own[rows[place >= back] - back]
    masks, times = np.unique(before[place > 0], return_counts=True)

    found = []
    for way in mind.DIRECTIONS:
        escalating = changes[:, mind.ESCALATION] == way
        going_on = escalating & np.roll(escalating, 1)
        onsets = np.flatnonzero((escalating | (changes[:, mind.SWITCH] == way)) & ~going_on & (place > 0))
        ranked = []
        for labels, count in _recurring(before[onsets]):
            mask = sum(1 << label for label in labels)
            base_count, showing = int(times[masks & mask == mask].sum()), onsets[before[onsets] & mask == mask]
            rate, people = base_count / times.sum(), len(np.unique(told.person[showing]))
            merit = (count - rate * len(onsets)) / (np.sqrt(len(onsets) * rate * (1 - rate)) or 1)
            if people >= FEWEST_PEOPLE and merit >= LEAST_STANDARD_ERRORS:
                ranked.append(((merit, len(labels)), labels, showing, (count, len(onsets), people, base_count)))
        chosen: list[set[int]] = []
        for _, labels, showing, figures in sorted(ranked, key=lambda each: each[0], reverse=True):
            if len(chosen) < MOST_SIGNATURES and not any(
                set(labels) <= other or other <= set(labels) for other in chosen
            ):
                chosen.append(set(labels))
                sequences = [
                    (int(told.person[row]), told.post[row - min(place[row], POSTS_BEFORE) : row + 1].tolist())
                    for row in showing[:MOST_SEQUENCES]
                ]
                found.append(Signature(way, labels, *figures, int(times.sum()), sequences))
    return found


def _recurring(masks: np.ndarray) -> list[tuple[tuple[int, ...], int]]:
    """The commonest combinations of two or more."""
    counts: Counter[tuple[int, ...]] = Counter()
    for mask, times in Counter(masks.tolist()).items():
        labels = [label for label in range(len(mind.SUBELEMENTS)) if mask >> label & 1]
        counts.update({each: times for size in range(2, LARGEST + 1) for each in combinations(labels, size)})
    return [(labels, count) for labels, count in counts.most_common(MOST_CANDIDATES) if count >= FEWEST_PEOPLE]
