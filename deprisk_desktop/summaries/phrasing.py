"""Put facts into words: dates, lists, and quotations that are verbatim and used once."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.mind import Subelement
from deprisk_desktop.domain.posts import moment
from deprisk_desktop.domain.sentences import NOT_WORDS, split_sentences
from deprisk_desktop.domain.summaries import Statement
from deprisk_desktop.domain.wording import capitalised
from deprisk_desktop.summaries.facts import Entry, Timeline
from deprisk_desktop.summaries.vocabulary import is_own, vocabulary

MOST_CITED = 6
MOST_QUOTED_WORDS = 55
REACH = 2000  # characters, within which a sentence ends or is a run-on
SHORT_QUOTATION = 22
CANDIDATES = 8
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_STOP = re.compile(r"""[.!?…]+["”'’)*]*(?:\s|\Z)|\n""")
_EDGES = re.compile(
    rf"\A(?:{NOT_WORDS.pattern}|[\s.,;:*_>-])+|(?:\s(?:{NOT_WORDS.pattern})|[\s.,;:*_])+\Z", re.IGNORECASE
)
# No handle, link or telephone number; no markup; and nothing that would end a quotation or pass for a citation.
_UNQUOTABLE = re.compile(rf"{NOT_WORDS.pattern}|\d(?:[ ().-]?\d){{6}}|\*\*|&\w+;|[“”\[\]]|[^\S ]", re.IGNORECASE)


class Fact(NamedTuple):
    statement: Statement
    weight: float  # the lightest go first when there are too many words


class Phrasing:
    """For one summary. Without `quoting` it gives no word or date of the posts, as a shared task requires."""

    def __init__(self, timeline: Timeline, quoting: bool = True) -> None:
        self.timeline, self._quoting, self._used = timeline, quoting, set[str]()
        times = [entry.time for entry in timeline.entries]
        self._dated = quoting and not any(map(math.isnan, times))
        self._one_year = self._dated and moment(min(times)).year == moment(max(times)).year

    def noun(self, subelement: Subelement) -> str:
        return vocabulary().nouns[subelement] + f" ({subelement.element})" * (not self._quoting)

    def nouns(self, subelements: Iterable[Subelement]) -> str:
        nouns = list(map(self.noun, subelements))
        mark = "; " if any("," in noun for noun in nouns) else ", "
        return " and ".join(nouns) if len(nouns) < 3 else f"{mark.join(nouns[:-1])}{mark}and {nouns[-1]}"

    def point(self, entry: Entry) -> str:
        """To follow "from", "to" or "by"."""
        if self._dated:
            day = moment(entry.time)
            return f"{day.day} {MONTHS[day.month - 1]}" + f" {day.year}" * (not self._one_year)
        if self._quoting:
            ending = "th" if 10 < entry.place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(entry.place % 10, "th")
            return f"the {entry.place}{ending} post"
        return ("the start", "the middle", "the end")[round(2 * (entry.place - 1) / max(1, self.timeline.posts - 1))]

    def when(self, entry: Entry) -> str:
        return f"{'on' if self._dated else 'in' if self._quoting else 'near'} {self.point(entry)}"

    def during(self, first: Entry, last: Entry) -> str:
        return (
            self.when(last)
            if self.point(first) == self.point(last)
            else f"from {self.point(first)} to {self.point(last)}"
        )

    @property
    def extent(self) -> str:
        first, *_ = entries = self.timeline.entries
        if not self._dated:
            return ""
        return f" {self.during(first, entries[-1])}" + f" {moment(first.time).year}" * self._one_year

    def quote(self, entry: Entry, subelements: Iterable[Subelement]) -> str:
        """The first unused evidence for these in the post, or nothing."""
        return self._take(self._evidence(entry, (mind.QUESTIONS[each.question] for each in subelements)))

    def quote_mood(self, entry: Entry, state: int) -> str:
        """What best shows the post's well-being, if that is evidence of this state; else any of the state's."""
        own = list(self._evidence(entry, (mind.QUESTIONS[each.question] for each in entry.states(state))))
        mood = [words for words in self._evidence(entry, mind.QUESTIONS[:1]) if words in own or not own]
        return self._take([*mood, *own])

    def example(self, subelement: Subelement, entries: Sequence[Entry]) -> tuple[Entry, str]:
        """Of the surest posts, one with a short quotation that is not used yet."""

        def length(entry: Entry) -> float:
            unused = (w for w in self._evidence(entry, [mind.QUESTIONS[subelement.question]]) if w not in self._used)
            return next((max(len(words.split()), SHORT_QUOTATION) for words in unused), math.inf)

        best = min(entries[:CANDIDATES], key=length)
        return best, self.quote(best, [subelement])

    def mention(self, topic: str, entries: Iterable[Entry]) -> tuple[Entry, str] | None:
        """The first unused sentence in which the writer speaks of the topic as their own."""
        cues = vocabulary().topics[topic]
        for entry in (entry for entry in entries if self._quoting and cues.search(entry.text)):
            own = (s for s in split_sentences(entry.text) if (cue := cues.search(s.words)) and is_own(s.words, cue))
            if quoted := self._take(filter(None, (quotation(entry.text, s.start, s.end) for s in own))):
                return entry, quoted
        return None

    def _evidence(self, entry: Entry, questions: Iterable[str]) -> Iterator[str]:
        spans = (span for name in questions for span in entry.evidence.get(name, ())[:1])
        return filter(None, (quotation(entry.text, *span) for span in spans))

    def _take(self, candidates: Iterable[str]) -> str:
        quoted = next((quoted for quoted in candidates if quoted not in self._used), "") * self._quoting
        self._used.add(quoted)
        return quoted


def quotation(text: str, start: int, end: int) -> str:
    """The whole sentence round these words, since a part can say the opposite.

    Of a run-on, the part with its cuts marked. Nothing, if it holds what may not be quoted.
    """
    before = _STOP.split(text[max(0, start - REACH) : start])[-1]
    after = "" if _STOP.match(text, end - 1) else _STOP.split(text[end : end + REACH], maxsplit=1)[0]
    words, marks = before + text[start:end] + after, ("", "")
    if len(words.split()) > MOST_QUOTED_WORDS:
        words = "".join(re.findall(r"\S+\s*", text[start:end])[:MOST_QUOTED_WORDS])
        marks = "… " * bool(before.strip()), " …" * (bool(after.strip()) or len(words) < end - start)
    words = _EDGES.sub("", words.strip())
    if _UNQUOTABLE.search(words) or len(words.split()) < 2 or words.count('"') % 2:
        return ""
    return f"{marks[0]}“{words}”{marks[1]}"


def saying(quoted: str, lead: str = ":") -> str:
    return f"{lead} {quoted}" if quoted else ""


def fact(text: str, cited: Iterable[Entry], weight: float, part: str = "") -> Fact:
    """The posts that are quoted or named come first among those cited."""
    posts = sorted(list(dict.fromkeys(cited))[:MOST_CITED], key=lambda entry: entry.place)
    text = capitalised(text) + "." * (not text.endswith(("?”", "!”", "…”", "…")))
    return Fact(Statement(text, tuple(entry.post for entry in posts), part), weight)


def within(facts: Sequence[Fact], most_words: int) -> list[Statement]:
    """The weightiest that fit, in their order."""
    kept = set()
    for number in sorted(range(len(facts)), key=lambda number: -facts[number].weight):
        if (words := len(facts[number].statement.text.split())) <= most_words:
            kept.add(number)
            most_words -= words
    return [facts[number].statement for number in sorted(kept)]
