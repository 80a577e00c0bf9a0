"""The MIND summary by rule: which state dominates, through what, how the two interact, and what turned when."""

import math
from collections.abc import Iterator

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.mind import ADAPTIVE, MALADAPTIVE, STATES
from deprisk_desktop.domain.summaries import MOST_WORDS, Statement
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.summaries.facts import Timeline, commonest
from deprisk_desktop.summaries.phrasing import Fact, Phrasing, fact, saying, within
from deprisk_desktop.summaries.turns import ESSENTIAL, lowest_point, turn_facts

MOST_TURNS = 3


def compose(timeline: Timeline, quoting: bool = True) -> list[Statement]:
    if not timeline.entries:
        return []
    say = Phrasing(timeline, quoting)
    turns = turn_facts(say, MOST_TURNS)
    turns += lowest_point(say, turns)
    if not timeline.stated:
        return within([balance(say), *turns], MOST_WORDS)
    leading = timeline.dominant
    if leading is None:
        leading = ADAPTIVE if timeline.stated[0].lean > 0 else MALADAPTIVE
    states = [*_state(say, leading, True), *_state(say, 1 - leading, False), *_interplay(say)]
    return within([balance(say), *states, *_shift(say), *turns, *_latest(say)], MOST_WORDS)


def balance(say: Phrasing, part: str = "") -> Fact:
    timeline, posts = say.timeline, len(say.timeline.entries)
    scope = (
        f"in their one rated post{say.extent}" if posts == 1 else f"across {counted(posts, 'rated post')}{say.extent}"
    )
    if all(math.isnan(level) for entry in timeline.entries for level in entry.presences) and not timeline.stated:
        return fact(f"{scope}, the self-states were not annotated", timeline.entries, ESSENTIAL, part)
    if not timeline.stated:
        return fact(f"{scope}, no self-state is rated as present", timeline.entries, ESSENTIAL, part)
    leaning = [timeline.leaning(state) for state in (ADAPTIVE, MALADAPTIVE)]
    if (state := timeline.dominant) is None:
        text = f"{scope}, neither self-state dominates"
        if all(leaning):
            text += f": the adaptive is the stronger in {len(leaning[0]):,} and the maladaptive in {len(leaning[1]):,}"
        return fact(text, [*leaning[0][:3], *leaning[1][:3], *timeline.stated], ESSENTIAL, part)
    text, most, fewer = f"{scope}, the {STATES[state]} self-state dominates", leaning[state], leaning[1 - state]
    if posts > 1:
        text += f": it is the stronger in {'all of them' if len(most) == posts else f'{len(most):,}'}"
        text += f", and the {STATES[1 - state]} in {len(fewer):,}" * bool(fewer)
    strongest = sorted(most, key=lambda entry: -entry.presences[state])
    return fact(text, [*strongest[:4], *fewer[:2], *strongest], ESSENTIAL, part)


def _state(say: Phrasing, state: int, leads: bool) -> Iterator[Fact]:
    stated = say.timeline.stated
    if not (ranked := commonest(stated, state)):
        if all(entry.presences[state] == mind.ABSENT for entry in stated):
            yield fact(
                f"no {STATES[state]} state is rated in {'it' if len(stated) == 1 else 'any of them'}", stated, 55
            )
        return
    (main, posts), *others = ranked
    entry, quoted = say.example(main, posts)
    how = (
        f"most often as {say.noun(main)} ({counted(len(posts), 'post')})" if len(posts) > 1 else f"as {say.noun(main)}"
    )
    lead = f", as {say.when(entry)}:" if len(posts) > 1 else f", {say.when(entry)}:" if len(stated) > 1 else ":"
    yield fact(f"the {STATES[state]} state shows {how}{saying(quoted, lead)}", [entry, *posts], 90 if leads else 80)
    for second, its_posts in others[:1]:
        together = [entry for entry in its_posts if main in entry.shown]
        entry, quoted = say.example(second, together if len(together) > 1 else its_posts)
        if len(together) > 1:
            text = f"in {len(together):,} of those it comes with {say.noun(second)}"
        elif len(its_posts) > 1:
            text = f"{say.noun(second)} also recurs, in {counted(len(its_posts), 'post')}"
        else:
            text = f"{say.when(entry)} there is also {say.noun(second)}"
        yield fact(text + saying(quoted), [entry, *(together if len(together) > 1 else its_posts)], 58 if leads else 40)
    if lesser := others[1:4]:
        text = f"the same state also takes the form of {say.nouns(each for each, _ in lesser)}"
        yield fact(text, (its_posts[0] for _, its_posts in lesser), 35 if leads else 20)


def _interplay(say: Phrasing) -> Iterator[Fact]:
    stated = say.timeline.stated
    if both := [entry for entry in stated if entry.states(ADAPTIVE) and entry.states(MALADAPTIVE)]:
        entry = max(
            both, key=lambda entry: min(entry.shown[entry.states(state)[0]] for state in (ADAPTIVE, MALADAPTIVE))
        )
        good, bad = (entry.states(state)[0] for state in (ADAPTIVE, MALADAPTIVE))
        good_side, bad_side = (
            say.noun(each) + (f" ({quoted})" if (quoted := say.quote(entry, [each])) else "") for each in (good, bad)
        )
        meeting = {1: f"{good_side} outweighs {bad_side}", -1: f"{bad_side} outweighs {good_side}"}
        how = meeting.get(entry.lean, f"{good_side} stands level with {bad_side}")
        opening = f"the two states meet in {counted(len(both), 'post')}; " if len(both) > 1 else "the two states meet "
        yield fact(f"{opening}{say.when(entry)}, {'where ' * (len(both) == 1)}{how}", [entry, *both], 75)
    sides = [[entry for entry in stated if entry.has(state)] for state in (ADAPTIVE, MALADAPTIVE)]
    if all(sides) and not set(sides[0]) & set(sides[1]):
        yield fact("the two states never share a post: one gives way to the other", [*sides[0][:3], *sides[1][:3]], 75)


def _shift(say: Phrasing) -> Iterator[Fact]:
    if phases := say.timeline.shift:
        early, late = (STATES[entry.lean < 0] for entry in phases)
        yield fact(
            f"the {early} state leads at first, and the {late} takes over from {say.point(phases[1])}", phases, 72
        )


def _latest(say: Phrasing) -> Iterator[Fact]:
    *earlier, last = say.timeline.stated
    if any(last in turn.span[1:] for turn in say.timeline.greatest_turns(MOST_TURNS)):
        return
    level = "" if math.isnan(last.wellbeing) else f"{last.wellbeing:.0f} out of 10"
    state = mind.MALADAPTIVE if last.lean < 0 or not last.states(ADAPTIVE) else ADAPTIVE
    if earlier and (showing := last.states(state)[:2]):
        text = f"the last post that shows a state, {say.when(last)}, is one of {say.nouns(showing)}"
        yield fact(
            text + f", with well-being at {level}" * bool(level) + saying(say.quote_mood(last, state)), [last], 56
        )
    elif level and len(say.timeline.scored) == 1 and not last.in_crisis:
        yield fact(f"well-being is {level}", [last], 56)
