"""Tell what turned when, and the lowest point. Both kinds of summary do."""

import math
from collections import Counter
from collections.abc import Iterator

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.summaries.facts import Entry, Turn
from deprisk_desktop.summaries.phrasing import Fact, Phrasing, fact, saying
from deprisk_desktop.summaries.vocabulary import EVENTS

ESSENTIAL, OTHER_TURNS = 100, 45  # weights
WAYS = {mind.WORSE: " for the worse", mind.BETTER: " for the better"}


def turn_facts(say: Phrasing, most: int, part: str = "") -> list[Fact]:
    """Ask for these first, so that the turns have first choice of the quotations."""
    timeline = say.timeline
    facts = [fact for turn in timeline.greatest_turns(most) for fact in _told(say, turn, part)]
    if rest := [turn for turn in timeline.turns if turn not in timeline.greatest_turns(most)]:
        counts = Counter([turn.way for turn in rest] + [-turn.way for turn in rest if turn.back])
        ways = " and ".join(f"{counts[way]:,}{words}" for way, words in WAYS.items() if counts[way])
        text = f"besides these, there {'is' if counts.total() == 1 else 'are'} {counted(counts.total(), 'other turn')}"
        text += WAYS.get(rest[0].way, "") if len(counts) == 1 else f", {ways}"
        facts.append(fact(text, (turn.entries[-1] for turn in rest), OTHER_TURNS, part))
    if not timeline.turns and len(scored := timeline.scored) > 1:
        ends = [pick(scored, key=lambda entry: entry.wellbeing) for pick in (min, max)]
        low, high = (f"{entry.wellbeing:.0f}" for entry in ends)
        level = f"stays at {low}" if low == high else f"ranges from {low} to {high}"
        facts.append(fact(f"well-being {level} out of 10, with no switch or escalation", [*ends, *scored], 70, part))
    return facts


def lowest_point(say: Phrasing, told: list[Fact], part: str = "", opening: str = "") -> list[Fact]:
    """A crisis is never left out, whether or not it came as a turn."""
    if not (crises := [entry for entry in say.timeline.scored if entry.in_crisis]):
        return []
    lowest = min(reversed(crises), key=lambda entry: entry.wellbeing)
    quoted = say.quote_mood(lowest, mind.MALADAPTIVE)
    is_told = any(lowest.post in each.statement.posts and each.weight == ESSENTIAL for each in told)
    if is_told and len(crises) == 1:
        return []
    often = f"well-being is {mind.CRISIS} or below in {len(crises):,} posts; " * (len(crises) > 1)
    text = f"the lowest point is {say.when(lowest)}, at {lowest.wellbeing:.0f} out of 10{saying(quoted)}"
    return [fact(opening + often + text, [lowest, *crises], ESSENTIAL + 1, part)]


def _told(say: Phrasing, turn: Turn, part: str) -> Iterator[Fact]:
    first, last, worse = turn.before or turn.entries[0], turn.entries[-1], turn.way == mind.WORSE
    way = WAYS.get(turn.way, "")
    state = mind.MALADAPTIVE if worse or (not way and last.lean < 0) else mind.ADAPTIVE
    moved = _moved(turn.before, last)
    if turn.kind == mind.SWITCH:
        text = f"{say.when(last)} there is a switch{way}{moved}"
    else:
        text = f"{say.during(first, last)} there is a gradual escalation{way}{moved}"
    if showing := last.states(state)[:2]:
        text += f", {'marked by' if turn.kind == mind.SWITCH else 'ending in'} {say.nouns(showing)}"
    weight = ESSENTIAL if last.in_crisis else 60 + turn.size
    yield fact(text + saying(say.quote_mood(last, state)), [last, *turn.span], weight, part)
    if event := say.mention(EVENTS, turn.entries):
        yield fact(f"{say.when(event[0])}, as this unfolds, they write {event[1]}", event[:1], 50, part)
    if back := turn.back:
        level = "" if math.isnan(back.wellbeing) else f", and well-being is back at {back.wellbeing:.0f}"
        text = f"by {say.point(back)} it has switched back{level}{saying(say.quote_mood(back, mind.ADAPTIVE))}"
        yield fact(text, [back], min(weight, 60) - 1, part)


def _moved(before: Entry | None, after: Entry) -> str:
    if math.isnan(after.wellbeing):
        return ""
    if not before or math.isnan(before.wellbeing) or before.wellbeing == after.wellbeing:
        return f", with well-being at {after.wellbeing:.0f} out of 10"
    verb = "falls" if after.wellbeing < before.wellbeing else "rises"
    return f", as well-being {verb} from {before.wellbeing:.0f} to {after.wellbeing:.0f}"
