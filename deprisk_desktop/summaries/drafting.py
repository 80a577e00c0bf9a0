"""Have a language model write a summary, and pass on only the sentences that hold."""

import functools
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from deprisk_desktop.domain import summaries
from deprisk_desktop.domain.summaries import MOST_WORDS, PARTS, Method, Statement, count_words
from deprisk_desktop.domain.wording import counted, shortened
from deprisk_desktop.locations import shipped
from deprisk_desktop.raters.prompts import quoted
from deprisk_desktop.summaries import checking, clinical, self_states
from deprisk_desktop.summaries.facts import Entry, Timeline
from deprisk_desktop.summaries.writer import Write

MOST_POSTS = 24  # in one prompt
PROMPT_CHARACTERS = 8000
SUMMARY_TOKENS, PARAGRAPH_TOKENS, NOTE_TOKENS = 520, 260, 100
# A sentence ends after its citations, and not within a quotation.
_SENTENCE = re.compile(
    r'(?:"[^"\n]*"|“[^”\n]*”|[^"“\n])*?(?:\n|(?<=[.!?])\s*(?:\[[^\]\n]*\]\.?)*\s+(?=[A-Z])|(?<=[.!?]["”])\s+(?=[A-Z]))'
)
_HEADING = re.compile(rf"[\W\d]*({'|'.join(PARTS)})\W*(?::\W*|$)", re.IGNORECASE)


def by_rule(timeline: Timeline, kind: str) -> list[Statement]:
    entries = {entry.post: entry for entry in timeline.entries}
    composed = (self_states if kind == summaries.MIND else clinical).compose(timeline)
    return [statement for statement in composed if checking.is_sound(statement, entries)]


class Draft:
    """One summary. Iterate over it for the statements as they pass the check, and then read its note."""

    def __init__(self, timeline: Timeline, method: Method, write: Write) -> None:
        self._timeline, self._method, self._write = timeline, method, write
        self._facts = by_rule(timeline, method.kind)
        self._passed = self._failed = 0
        self._remarks: list[str] = []

    def __iter__(self) -> Iterator[Statement]:
        if not self._facts:
            return
        if self._method.way == summaries.FACTS:
            yield from self._reworded()
        elif self._method.way == summaries.MAP_REDUCE:
            yield from self._mapped_and_reduced()
        else:
            yield from self._or_by_rule(self._at_once(), self._facts, "the summary")

    @property
    def note(self) -> str:
        fate = "replaced by the rule's" if self._method.way == summaries.FACTS else "dropped"
        written = counted(self._passed + self._failed, "sentence")
        return " ".join(
            [
                f"The model wrote {written}. Failed the check, and {fate}: {self._failed:,}.",
                *self._remarks,
            ]
        )

    def _reworded(self) -> Iterator[Statement]:
        entries, spare = {e.post: e for e in self._timeline.entries}, MOST_WORDS - count_words(self._facts)
        for fact in self._facts:
            written = "".join(self._write(_prompt("facts", fact=fact.text), len(fact.text) // 2 + 20))
            statement = checking.reworded(fact, written, entries)
            if statement and (longer := count_words([statement]) - count_words([fact])) <= spare:
                spare, self._passed = spare - longer, self._passed + 1
                yield statement
            else:
                self._failed += 1
                yield fact

    def _at_once(self) -> Iterator[Statement]:
        way, entries = str(self._method.way), self._most_telling()
        posts = _listed(entries)
        if way == summaries.POST_BY_POST:
            notes = [s for e in entries for s in self._held(_prompt("post", posts=_listed([e])), NOTE_TOKENS, [e])]
            if not notes:
                return
            posts = self._observations(notes)
        part, words = PARTS[0] * (way == summaries.SINGLE_PROMPT), 0
        for statement in self._held(_prompt(way, posts=posts), SUMMARY_TOKENS, entries, part):
            if (words := words + count_words([statement])) > MOST_WORDS and not part:
                return
            yield statement

    def _mapped_and_reduced(self) -> Iterator[Statement]:
        notes: list[Statement] = []
        for stretch in (each for each in clinical.stretches(self._timeline) if each.phrases):
            phrases = "\n".join(f"[{entry.place}] {quoted(words.strip('… “”'))}" for entry, words in stretch.phrases)
            entries = [entry for entry, _ in stretch.phrases]
            notes += self._held(_prompt("map", posts=f"{stretch.evidence.text}\n{phrases}"), PARAGRAPH_TOKENS, entries)
        for part in PARTS:
            facts = [fact for fact in self._facts if fact.part == part]
            cited = {post for statement in facts + notes for post in statement.posts}
            prompt = _prompt("reduce", posts=self._observations(facts + notes), part=_prompts()["parts"][part])
            entries = [entry for entry in self._timeline.entries if entry.post in cited]
            told = set[int]()
            for statement in self._held(prompt, PARAGRAPH_TOKENS, entries, part, headed=False):
                told.update(statement.posts)
                yield statement
            # Whatever the model passed over, a crisis above all, is still told.
            yield from (fact for fact in facts if told.isdisjoint(fact.posts) or self._of_a_crisis(fact))

    def _of_a_crisis(self, fact: Statement) -> bool:
        return any(
            entry.in_crisis and entry.post in fact.posts and fact.part == PARTS[0] for entry in self._timeline.entries
        )

    def _held(
        self, prompt: str, most: int, entries: Sequence[Entry], part: str = "", headed: bool = True
    ) -> Iterator[Statement]:
        numbered, seen = {entry.place: entry for entry in entries}, set[str]()
        for sentence in _sentences(self._write(prompt, most)):
            if heading := _HEADING.match(sentence):
                sentence, part = sentence[heading.end() :], heading[1].capitalize() if part and headed else part
            if (bare := re.sub(r"[\W\d]", "", sentence)) and bare in seen:  # a small model goes round in circles
                return
            if bare:
                seen.add(bare)
                statement = checking.grounded(sentence, numbered, self._timeline, part)
                self._passed, self._failed = self._passed + bool(statement), self._failed + (not statement)
                yield from filter(None, [statement])

    def _or_by_rule(self, written: Iterable[Statement], facts: list[Statement], what: str) -> Iterator[Statement]:
        statement = None
        for statement in written:
            yield statement
        if statement is None:
            self._remarks.append(f"Nothing was left of {what}, so this is the rule's.")
            yield from facts

    def _most_telling(self) -> list[Entry]:
        """All the posts if they fit; else those that the rule cites, and then those with most in them."""
        cited, entries = {post for fact in self._facts for post in fact.posts}, self._timeline.entries
        if len(entries) > MOST_POSTS:
            self._remarks.append(f"It read the {MOST_POSTS} most telling of {len(entries):,} posts.")
        ranked = sorted(entries, key=lambda entry: (not entry.in_crisis, entry.post not in cited, -len(entry.shown)))
        return sorted(ranked[:MOST_POSTS], key=lambda entry: entry.place)

    def _observations(self, statements: Iterable[Statement]) -> str:
        places = {entry.post: entry.place for entry in self._timeline.entries}
        return "\n".join(f"{s.text} [{', '.join(str(places[post]) for post in s.posts)}]" for s in statements)


def _listed(entries: Sequence[Entry]) -> str:
    return "\n".join(f"[{e.place}] {quoted(shortened(e.text, PROMPT_CHARACTERS // len(entries)))}" for e in entries)


def _sentences(pieces: Iterable[str]) -> Iterator[str]:
    pending = ""
    for piece in pieces:
        pending += piece
        while match := _SENTENCE.match(pending) or re.match(r".*\n", pending):
            yield match[0].strip()
            pending = pending[match.end() :]
    yield pending.strip()


def _prompt(name: str, **fields: str) -> str:
    return _prompts()[name].format(cite=_prompts()["cite"], framework=_prompts()["framework"], **fields).strip()


@functools.cache
def _prompts() -> dict[str, Any]:
    return tomllib.loads(shipped("resources", "prompts", "summaries.toml").read_text("utf-8"))
