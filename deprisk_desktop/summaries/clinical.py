"""The clinical summary: cut the timeline at its changes, take each stretch's key phrases, and tell three parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.mind import ADAPTIVE, MALADAPTIVE, Subelement
from deprisk_desktop.domain.summaries import PARTS, Statement
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.summaries.facts import Entry, Timeline, commonest
from deprisk_desktop.summaries.phrasing import Fact, Phrasing, fact, saying, within
from deprisk_desktop.summaries.self_states import balance
from deprisk_desktop.summaries.turns import ESSENTIAL, OTHER_TURNS, lowest_point, turn_facts
from deprisk_desktop.summaries.vocabulary import RISK, vocabulary

STATE, PATTERNS, CHANGE = PARTS
MOST_TURNS = 4
KEY_PHRASES = 3  # for each state, in a stretch
PART_WORDS = 260
SELF_HARM = mind.BY_CODE["selfharm"]
# What each sentence of the patterns is about, and the elements that tell of it.
THEMES = {
    "as to their needs": ("D",),
    "in how they see others": ("C-O",),
    "toward others": ("B-O",),
    "toward themselves": ("C-S", "B-S"),
}


@dataclass(frozen=True)
class Stretch:
    """The posts between two changes."""

    entries: list[Entry]
    phrases: list[tuple[Entry, str]]  # in order
    evidence: Statement  # its summary


def stretches(timeline: Timeline) -> list[Stretch]:
    """Cut at the greatest turns only, so that there are few however long the timeline is."""
    say, telling = Phrasing(timeline), timeline.telling
    places = {entry: number for number, entry in enumerate(telling)}
    cuts = {0, len(telling)}
    for turn in timeline.greatest_turns(MOST_TURNS):
        cuts |= {places[turn.entries[0]]} | ({places[turn.entries[-1]] + 1} if turn.back or turn.kind else set())
    return [_stretch(say, telling[start:end]) for start, end in pairwise(sorted(cuts))]


def compose(timeline: Timeline) -> list[Statement]:
    if not timeline.entries:
        return []
    say = Phrasing(timeline)
    risk = [*lowest_point(say, [], STATE, "as to risk, "), *_self_harm(say)]
    change = turn_facts(say, MOST_TURNS, CHANGE)
    state = [balance(say, STATE), *_feelings(say), *risk, *_topics(say)]
    patterns = list(_patterns(say)) or [fact("the ratings show no pattern", timeline.entries, 1, PATTERNS)]
    if len(parts := stretches(timeline)) > 1:
        change = [*(Fact(stretch.evidence, 48) for stretch in parts if len(stretch.entries) > 2), *change]
        places = {entry.post: entry.place for entry in timeline.entries}
        change.sort(key=lambda each: (each.weight == OTHER_TURNS, places[each.statement.posts[-1]]))
    change = change or [fact("too few posts show a state for any change to be seen", timeline.entries, 1, CHANGE)]
    return [statement for facts in (state, patterns, change) for statement in within(facts, PART_WORDS)]


def _stretch(say: Phrasing, entries: list[Entry]) -> Stretch:
    ranked = [commonest(entries, state)[:KEY_PHRASES] for state in (ADAPTIVE, MALADAPTIVE)]
    phrases = [say.example(*pair) for pairs in ranked for pair in pairs]
    phrases += filter(None, (say.mention(topic, entries) for topic in vocabulary().topics))
    text = f"{say.during(entries[0], entries[-1])} ({counted(len(entries), 'post')})"
    levels = [entry.wellbeing for entry in entries if entry.wellbeing > 0]
    text += f", well-being is typically {median(levels):.0f}" if levels else ", well-being is not rated"
    main = sorted([*ranked[0], *ranked[1]], key=lambda pair: -len(pair[1]))[:2]
    text += f", mostly with {say.nouns(each for each, _ in main)}" if main else ""
    summary = fact(text, [entries[0], entries[-1], *(posts[0] for _, posts in main)], 0, CHANGE).statement
    return Stretch(entries, sorted((pair for pair in phrases if pair[1]), key=lambda pair: pair[0].place), summary)


def _shown(say: Phrasing, subelement: Subelement, posts: Sequence[Entry]) -> tuple[str, list[Entry]]:
    entry, quoted = say.example(subelement, posts)
    often = counted(len(posts), "post") if len(posts) > 1 else say.when(entry)
    return f"{say.noun(subelement)} ({often}){saying(quoted)}", [entry, *posts]


def _among(say: Phrasing, state: int, elements: Sequence[str]) -> list[tuple[Subelement, list[Entry]]]:
    ranked = commonest(say.timeline.stated, state)
    return [pair for pair in ranked if pair[0].element in elements and pair[0] != SELF_HARM]


def _feelings(say: Phrasing) -> Iterator[Fact]:
    openings = ("the main difficulty is", "there is also")
    for opening, pair in zip(openings, _among(say, MALADAPTIVE, ["A"]), strict=False):
        words, cited = _shown(say, *pair)
        yield fact(f"{opening} {words}", cited, 90 if opening == openings[0] else 50, STATE)
    for pair in _among(say, ADAPTIVE, ["A"])[:1]:
        words, cited = _shown(say, *pair)
        yield fact(f"their commonest adaptive feeling is {words}", cited, 60, STATE)


def _self_harm(say: Phrasing) -> Iterator[Fact]:
    if posts := dict(commonest(say.timeline.stated, MALADAPTIVE)).get(SELF_HARM):
        words, cited = _shown(say, SELF_HARM, sorted(posts, key=lambda entry: entry.wellbeing))
        yield fact(f"they tell of {words}", cited, ESSENTIAL, STATE)


def _topics(say: Phrasing) -> Iterator[Fact]:
    """Only what they wrote: a mention is no finding."""
    stated = set(say.timeline.stated)
    latest_first = sorted(say.timeline.entries, key=lambda entry: (entry not in stated, -entry.place))
    for topic in vocabulary().topics:
        if topic == RISK:  # not among well posts, where it is a figure of speech or a memory
            if found := say.mention(topic, (entry for entry in latest_first if entry.has(MALADAPTIVE))):
                yield fact(f"of {topic}, they write {say.when(found[0])}: {found[1]}", found[:1], ESSENTIAL, STATE)
        elif found := say.mention(topic, latest_first):
            yield fact(f"of {topic}, they write {say.when(found[0])}: {found[1]}", found[:1], 55, STATE)


def _patterns(say: Phrasing) -> Iterator[Fact]:
    for theme, elements in THEMES.items():
        pairs = [pair for state in (MALADAPTIVE, ADAPTIVE) for pair in _among(say, state, elements)[:1]]
        for number, pair in enumerate(sorted(pairs, key=lambda pair: -len(pair[1]))):
            words, cited = _shown(say, *pair)
            yield fact(
                f"{'against that,' if number else f'{theme},'} there is {words}", cited, 60 - 20 * number, PATTERNS
            )
    for state, name in ((MALADAPTIVE, "dysfunctional"), (ADAPTIVE, "adaptive")):
        joined = [
            (first, second, posts)
            for first, its_posts in commonest(say.timeline.stated, state)[:3]
            for second, posts in commonest(its_posts, state)
            if second != first and len(posts) > 1
        ]
        for first, second, posts in sorted(joined, key=lambda each: -len(each[2]))[:1]:
            text = f"the main {name} pattern joins {say.noun(first)} with {say.noun(second)}, in {len(posts):,} posts"
            yield fact(text, posts, 70, PATTERNS)
