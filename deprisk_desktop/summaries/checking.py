"""Check a sentence against the posts that it cites.

Citations and quotations are checked exactly. The rest is checked by its words, which catches invented people, events,
numbers and feelings, and most reversals, but cannot prove that a sentence is true.
"""

import re
from collections.abc import Mapping, Sequence

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.summaries import Statement
from deprisk_desktop.summaries.facts import Entry, Timeline
from deprisk_desktop.summaries.phrasing import MONTHS, MOST_CITED
from deprisk_desktop.summaries.vocabulary import content_of, is_own, stem, vocabulary, words_of

MOST_UNSUPPORTED = 0.25  # of the words that say something
LEAST_KEPT = 0.6  # of a fact's words, in its rewording
FEWEST_WORDS = 4
_QUOTATION = re.compile(r"“([^“”]*)”")
_ANY_QUOTATION = re.compile(r'“([^“”]*)”|["“„«]([^"“”„«»]*)["”“»]|(?<!\w)[\'‘`](\w.*?)[\'’`](?!\w)')
_STRAY = re.compile(r'["“”„«»‘`\[\]<>{}*#|]|(?<!\w)\'|\bposts?[ -]*(?:no\.? ?|number )?\d', re.IGNORECASE)
_CITATION = re.compile(r"\s*(?:\[(?:posts?)?([\d\s,;&-]+)\]|\(posts? ([\d\s,;&-]+)\))", re.IGNORECASE)
_NOT_A_NOTE = re.compile(r"\b(?:i|me|my|we|our|us|you|your|summary|sentence|paragraph)\b|\?", re.IGNORECASE)
_STATE = re.compile(r"\b(mal)?-?adaptive", re.IGNORECASE)


def is_sound(statement: Statement, entries: Mapping[int, Entry]) -> bool:
    """It cites these posts and no others, and each quotation is in one that it cites."""
    if not statement.posts or any(post not in entries for post in statement.posts):
        return False
    texts = [entries[post].text for post in statement.posts]
    quoted = _QUOTATION.findall(statement.text)
    verbatim = all(words.strip() and any(words in text for text in texts) for words in quoted)
    return verbatim and not _STRAY.search(_unquoted(statement.text))


def reworded(fact: Statement, written: str, entries: Mapping[int, Entry]) -> Statement | None:
    """The model's wording, if it says what the fact says and no more."""
    statement = Statement(_tidied(written, [entries[post] for post in fact.posts]), fact.posts, fact.part)
    new, old = _unquoted(statement.text), _unquoted(fact.text)
    said = content_of(vocabulary().better.sub("", vocabulary().worse.sub("", old)))  # directions are in the skeleton
    faithful = (
        _QUOTATION.findall(statement.text) == _QUOTATION.findall(fact.text)
        and _skeleton(new) == _skeleton(old)
        and len(said & content_of(new)) >= LEAST_KEPT * len(said)
        and _is_supported(new, old, [])
    )
    return statement if faithful and is_sound(statement, entries) and _is_a_sentence(statement.text) else None


def grounded(written: str, numbered: Mapping[int, Entry], timeline: Timeline, part: str = "") -> Statement | None:
    """A free sentence that cites posts by these numbers. One that cites none gets the post that it is plainly from."""
    numbers = [int(n) for match in _CITATION.findall(written) for n in re.findall(r"\d{1,9}", " ".join(match))]
    if any(number not in numbered for number in numbers):
        return None
    written = _CITATION.sub("", written)
    cited = [numbered[number] for number in dict.fromkeys(numbers)][:MOST_CITED]
    if not cited:
        said = content_of(written)
        cited = sorted(numbered.values(), key=lambda entry: -len(said & content_of(entry.text)))[:1]
    statement = Statement(_tidied(written, cited), tuple(entry.post for entry in cited), part)
    claim, source = _unquoted(statement.text), " ".join(entry.text for entry in cited)
    holds = (
        is_sound(statement, {entry.post: entry for entry in cited})
        and _is_a_sentence(statement.text)
        and bool(content_of(statement.text))
        and _is_supported(claim, source, cited)
        and _agrees_with_ratings(claim, source, cited, timeline)
        and _keeps_negation(statement.text, source)
        and _harm_is_their_own(claim, source)
    )
    return statement if holds else None


def _tidied(written: str, cited: Sequence[Entry]) -> str:
    """With one kind of quotation mark, and without a full stop or comma that the model moved inside one."""

    def curled(match: re.Match[str]) -> str:
        words = "".join(match.groups(""))
        inside = words if any(words in entry.text for entry in cited) and words[-1:] != "." else words.rstrip(".,")
        return f"“{inside}”{words[len(inside) :]}"

    text = _ANY_QUOTATION.sub(curled, " ".join(written.split()))
    return re.sub(r"^(?:[-*•]|\d+[.)]) ", "", text).replace("”..", "”.")


def _unquoted(text: str) -> str:
    return _QUOTATION.sub(" ", text)


def _is_a_sentence(text: str) -> bool:
    """Whole, and in a note's voice: not the writer's, and not the model's about its task."""
    whole = len(text.split()) >= FEWEST_WORDS and text[0].isupper() and text.endswith((".", "?”", "!”", "…”", "…"))
    return whole and not _NOT_A_NOTE.search(_unquoted(text))


def _skeleton(text: str) -> list[object]:
    """What a rewording may neither change nor reorder: numbers, months, states, subelements, directions, denials."""
    words = vocabulary()
    marks = {"worse": words.worse, "better": words.better, "not": words.negations}
    found = [(match.start(), name) for name, cues in marks.items() for match in cues.finditer(text)]
    terms = "|".join([*words.nouns.values(), "(?:mal)?adaptive", "switch", "escalation", "outweigh"])
    exact = re.finditer(rf"\d+|{'|'.join(MONTHS)}|(?i:{terms})", text)
    return [mark for _, mark in sorted(found + [(match.start(), match[0].lower()) for match in exact])]


def _is_supported(claim: str, source: str, cited: Sequence[Entry]) -> bool:
    """Names, numbers, events and feelings must all have support, and most other words."""
    words, known = vocabulary(), content_of(source) | {stem(state) for state in (*mind.STATES, "dominates")}
    known |= content_of(" ".join(words.nouns[each] for entry in cited for each in entry.shown))
    rated = [words.cues[each] for entry in cited for each in entry.shown] + [words.worse, words.better, words.negations]
    said = [word for word in words_of(claim) if stem(word) not in words.general]
    new = [word for word in said if stem(word) not in known and not any(cues.match(word) for cues in rated)]
    grave = [words.weighty, *words.cues.values(), *words.topics.values()]
    return (
        len(new) <= MOST_UNSUPPORTED * len(said)
        and not any(word[0].isupper() or any(cues.match(word) for cues in grave) for word in new)
        and set(re.findall(r"\d+", claim)) <= set(re.findall(r"\d+", source))
    )


def _agrees_with_ratings(claim: str, source: str, cited: Sequence[Entry], timeline: Timeline) -> bool:
    states = [int(bool(prefix)) for prefix in _STATE.findall(claim)]
    if not all(any(entry.has(state) for entry in cited) for state in states):
        return False
    if "domina" in claim.lower() and states and states[0] != timeline.dominant:
        return False
    first, last = (pick(cited, key=lambda entry: entry.place) for pick in (min, max))
    return all(
        cues.search(source) or way * (last.wellbeing - first.wellbeing) > 0 or any(way in e.changes for e in cited)
        for way, cues in ((mind.WORSE, vocabulary().worse), (mind.BETTER, vocabulary().better))
        if cues.search(claim)
    )


def _harm_is_their_own(claim: str, source: str) -> bool:
    harm, sentences = vocabulary().harm, re.split(r"[.!?\n]", source)
    return not harm.search(claim) or any(is_own(each, cue) for each in sentences for cue in harm.finditer(each))


def _keeps_negation(claim: str, source: str) -> bool:
    """A claim denies something exactly if the clause that it is nearest to does."""
    said, denies = content_of(claim), vocabulary().negations.search
    nearest = max(re.split(r"[.!?,;\n]| but | and ", source), key=lambda clause: len(said & content_of(clause)))
    return bool(denies(claim)) == bool(denies(nearest)) if said & content_of(nearest) else not denies(claim)
