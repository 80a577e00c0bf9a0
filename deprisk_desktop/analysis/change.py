"""Moments of change, from each person's well-being in order.

A Switch is a change of more than 2 points between consecutive posts. An Escalation is a run of posts over which
well-being moves steadily one way. A model's ratings are noisy, so for those the rule asks a little more.
"""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

import numpy as np

from deprisk_desktop.domain import mind

SWITCH_POINTS = 3  # at least
ESCALATION_POINTS = 3
NOISE = 1  # a model's usual error, in points
RECENT_POSTS = 3


def moments_of_change(answers: np.ndarray, person: np.ndarray, noisy: bool) -> np.ndarray:
    """By post and kind of change. The posts are by person, and then in order."""
    wellbeing = answers[:, mind.WELLBEING]
    changes = np.repeat(np.where(np.isnan(wellbeing), np.nan, 0)[:, None], len(mind.CHANGES), axis=1)
    rows = np.flatnonzero(~np.isnan(wellbeing))
    if noisy:
        rows = rows[_telling(answers[rows], person[rows])]
    series, found = wellbeing[rows].tolist(), list[tuple[int, int, int]]()
    starts = np.flatnonzero(np.diff(person[rows], prepend=-1)).tolist()
    for start, end in pairwise([*starts, len(rows)]):
        if end - start > 1:
            own = series[start:end]
            found += [(start + at, mind.SWITCH, way) for at, way in _switches(own, noisy)]
            found += [(start + at, mind.ESCALATION, way) for at, way in _escalations(own, NOISE * noisy)]
    places, kinds, ways = np.array(found, int).reshape(-1, 3).T
    changes[rows[places], kinds] = ways
    return changes.astype(np.float32)


def directed(marked: np.ndarray, wellbeing: np.ndarray, person: np.ndarray) -> np.ndarray:
    """Annotated or learned changes, with the way that well-being went: into a switch, or over a whole escalation."""
    changes = np.where(marked > 0, mind.UNDIRECTED, marked).astype(np.float32)
    first = np.flatnonzero(np.diff(person, prepend=-1))
    for start, end in pairwise([*first.tolist(), len(person)]) if (marked > 0).any() else ():
        known = start + np.flatnonzero(~np.isnan(wellbeing[start:end]))
        switches = [(at, at + 1) for at in np.flatnonzero(marked[start:end, mind.SWITCH] > 0).tolist()]
        for kind, spans in enumerate((switches, stretches(marked[start:end, mind.ESCALATION] > 0))):
            for begin, stop in spans:
                before, after = np.searchsorted(known, (start + begin, start + stop))
                rows = known[max(0, before - 1) : after]
                if (moved := wellbeing[rows] - wellbeing[rows[:1]]).any():
                    furthest = np.abs(moved).argmax()
                    changes[start + begin : start + stop, kind] = np.sign(moved[furthest])
                    if abs(moved[-1] - moved[furthest]) > NOISE:  # there and back, marked as one stretch
                        changes[rows[furthest] + 1 : start + stop, kind] *= -1
    return changes


def stretches(marked: np.ndarray) -> list[tuple[int, int]]:
    """The start and end of each run of marked places."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _telling(answers: np.ndarray, person: np.ndarray) -> np.ndarray:
    """A post that shows no state says nothing of its writer, except as the calm before a first post of crisis."""
    crisis = answers[:, mind.WELLBEING] <= mind.CRISIS
    telling = mind.shows_a_state(answers) | crisis
    rows = np.flatnonzero(telling)
    firsts = rows[np.diff(person[rows], prepend=-1) != 0]
    firsts = firsts[crisis[firsts] & (firsts > 0)]
    telling[firsts[person[firsts - 1] == person[firsts]] - 1] = True
    return telling


def _switches(series: list[float], noisy: bool) -> Iterator[tuple[int, int]]:
    """A jump that only just counts must also stand out from the last few posts. One into or out of a crisis counts."""
    last = -1
    for at, (before, now) in enumerate(pairwise(series), 1):
        if abs(step := now - before) >= SWITCH_POINTS and (
            not noisy
            or abs(step) >= SWITCH_POINTS + NOISE
            or now <= mind.CRISIS
            or last == at - 1
            or (now - median(series[max(0, at - RECENT_POSTS) : at])) * np.sign(step) >= SWITCH_POINTS
        ):
            yield (last := at), int(np.sign(step))


def _escalations(series: list[float], noise: int) -> Iterator[tuple[int, int]]:
    """A switch within a swing counts as one point of it, so that a single jump is never an escalation."""
    for way in (mind.WORSE, mind.BETTER):
        rising = [way * value for value in series]
        for start, end in _swings(rising, noise):
            if rising[end] - rising[start] >= ESCALATION_POINTS + noise:
                jump = max(after - before for before, after in pairwise(rising[start : end + 1]))
                if rising[end] - rising[start] - (jump - 1) * (jump >= SWITCH_POINTS) >= ESCALATION_POINTS + noise:
                    yield from ((at, way) for at in range(start + 1, end + 1))


def _swings(series: list[float], noise: int) -> Iterator[tuple[int, int]]:
    """From the last post at a low to the first at the high that follows, with no fall between beyond the noise."""
    low = high = 0
    for at, value in enumerate(series):
        if value > series[high]:
            high = at
        elif value < series[high] - noise or value <= series[low]:
            if high > low:
                yield low, high
            low = high = at
    yield low, high
