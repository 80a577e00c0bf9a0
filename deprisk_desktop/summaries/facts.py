"""What the ratings say of one person's posts: which state leads, through what, and where it turns."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby

import numpy as np

from deprisk_desktop.analysis.change import SWITCH_POINTS
from deprisk_desktop.domain import mind
from deprisk_desktop.domain.mind import Subelement
from deprisk_desktop.domain.ratings import Span
from deprisk_desktop.domain.results import Results

DOMINANT_SHARE = 0.65
SHORTEST_PHASE = 2


@dataclass(frozen=True, eq=False)
class Entry:
    post: int
    place: int  # among the posts summarised, from 1
    time: float
    text: str
    wellbeing: float
    presences: list[float]
    shown: dict[Subelement, float]  # each with its probability, or 1
    evidence: dict[str, list[Span]]
    changes: list[float]

    def states(self, state: int) -> list[Subelement]:
        """Strongest first."""
        return sorted((each for each in self.shown if each.state == state), key=lambda each: -self.shown[each])

    def has(self, state: int) -> bool:
        return self.presences[state] > mind.ABSENT or bool(self.states(state))

    @cached_property
    def lean(self) -> int:
        """1 where the adaptive state is the stronger, -1 where the maladaptive is, and otherwise 0."""
        adaptive, maladaptive = (
            mind.ABSENT + self.has(state) if math.isnan(level) else level for state, level in enumerate(self.presences)
        )
        return (adaptive > maladaptive) - (adaptive < maladaptive)

    @property
    def in_crisis(self) -> bool:
        return self.wellbeing <= mind.CRISIS


@dataclass(frozen=True)
class Turn:
    kind: int  # mind.SWITCH or mind.ESCALATION
    way: int
    before: Entry | None
    entries: list[Entry]
    back: Entry | None = None  # where a switch is undone at once

    @property
    def size(self) -> float:
        """A fall into crisis comes before all else."""
        moved = abs(self.entries[-1].wellbeing - self.before.wellbeing) if self.before else math.nan
        return (SWITCH_POINTS if math.isnan(moved) else moved) + 10 * self.entries[-1].in_crisis

    @property
    def span(self) -> list[Entry]:
        return [entry for entry in (self.before, *self.entries, self.back) if entry]


class Timeline:
    """The rated posts among those summarised, in order."""

    def __init__(self, results: Results, texts: Sequence[str], evidence: Sequence[dict[str, list[Span]]]) -> None:
        self.posts, self._by_model = len(results), bool(results.run and results.run.by_model)
        given, chances = results.scheme.given(results.answers), np.nan_to_num(results.probabilities, nan=1).tolist()
        answers, changes = results.answers.tolist(), np.nan_to_num(results.changes).tolist()
        self.entries = [
            Entry(
                int(results.post[n]), n + 1, float(results.time[n]), texts[n], answers[n][mind.WELLBEING],
                answers[n][mind.PRESENCES], {mind.SUBELEMENTS[i]: chances[n][i] for i in np.flatnonzero(given[n])},
                evidence[n], changes[n],
            )
            for n in np.flatnonzero(results.answered | np.any(changes, axis=-1)).tolist()
        ]  # fmt: skip

    @cached_property
    def stated(self) -> list[Entry]:
        """Those that show a state."""
        return [entry for entry in self.entries if entry.has(mind.ADAPTIVE) or entry.has(mind.MALADAPTIVE)]

    @cached_property
    def telling(self) -> list[Entry]:
        """Those that say something of their writer. A model gives a well-being even to a post that does not."""
        stated = set(self.stated)
        return [e for e in self.entries if e in stated or e.in_crisis or any(e.changes) or not self._by_model]

    @cached_property
    def scored(self) -> list[Entry]:
        return [entry for entry in self.telling if not math.isnan(entry.wellbeing)]

    def leaning(self, state: int) -> list[Entry]:
        return [entry for entry in self.stated if entry.lean == (1, -1)[state]]

    @cached_property
    def dominant(self) -> int | None:
        counts = [len(self.leaning(state)) for state in (mind.ADAPTIVE, mind.MALADAPTIVE)]
        needed = max(DOMINANT_SHARE * sum(counts), len(self.stated) / 3, 1)
        return counts.index(max(counts)) if max(counts) >= needed else None

    @cached_property
    def shift(self) -> tuple[Entry, Entry] | None:
        """The first post of an earlier and of a later phase, if one state leads the one and the other the other."""
        leaning = [entry for entry in self.stated if entry.lean]
        sums = list(accumulate(entry.lean for entry in leaning))
        cuts = range(SHORTEST_PHASE, len(leaning) - SHORTEST_PHASE + 1)
        if (cut := max(cuts, key=lambda cut: abs(2 * sums[cut - 1] - sums[-1]), default=None)) is None:
            return None
        early, late = sums[cut - 1] / cut, (sums[-1] - sums[cut - 1]) / (len(leaning) - cut)
        if early * late >= 0 or min(abs(early), abs(late)) < 0.5:
            return None
        first, then = (
            next(e for e in part if e.lean * mean > 0) for part, mean in ((leaning, early), (leaning[cut:], late))
        )
        return first, then

    @cached_property
    def turns(self) -> list[Turn]:
        """In order. A switch within an escalation is told as part of it."""
        turns = list(self._escalations())
        within = {entry for turn in turns for entry in turn.entries}
        told: set[Entry] = set()
        for n, entry in enumerate(self.telling):
            if (way := int(entry.changes[mind.SWITCH])) and entry not in within and entry not in told:
                after = self.telling[n + 1 : n + 2]
                back = next((e for e in after if e.changes[mind.SWITCH] == -way and e not in within), None)
                back = back if way == mind.WORSE else None  # a fall is never told as the mere end of a good day
                told |= {back} if back else set()
                turns.append(Turn(mind.SWITCH, way, self.telling[n - 1] if n else None, [entry], back))
        return sorted(turns, key=lambda turn: turn.entries[0].place)

    def greatest_turns(self, most: int) -> list[Turn]:
        """In order."""
        return sorted(sorted(self.turns, key=lambda turn: -turn.size)[:most], key=lambda turn: turn.entries[0].place)

    @property
    def direction(self) -> int:
        """Of its greatest turn or, with none, from its first post to its last; 0 where nothing shows one."""
        ways = [turn.way for turn in sorted(self.turns, key=lambda t: -(t.size % 10)) if turn.way in mind.DIRECTIONS]
        ways += [self.scored[-1].wellbeing - self.scored[0].wellbeing] if self.scored else []  # type: ignore[list-item]
        ways += [self.stated[-1].lean - self.stated[0].lean] if self.stated else []
        return int(np.sign(next(filter(None, ways), 0)))

    def _escalations(self) -> Iterator[Turn]:
        for way, group in groupby(enumerate(self.telling), lambda pair: pair[1].changes[mind.ESCALATION]):
            if way:
                places, entries = zip(*group, strict=True)
                yield Turn(mind.ESCALATION, int(way), self.telling[places[0] - 1] if places[0] else None, list(entries))


def commonest(entries: Sequence[Entry], state: int) -> list[tuple[Subelement, list[Entry]]]:
    """A state's subelements, each with the posts that show it, the surest first."""
    found = defaultdict(list)
    for entry in entries:
        for subelement in entry.states(state):
            found[subelement].append(entry)
    ranked = [(each, sorted(posts, key=lambda entry: -entry.shown[each])) for each, posts in found.items()]
    return sorted(ranked, key=lambda pair: (-len(pair[1]), -pair[1][0].shown[pair[0]]))
