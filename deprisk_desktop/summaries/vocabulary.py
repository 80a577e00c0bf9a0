"""The words of `resources/summaries.toml`, ready to match."""

import functools
import re
import tomllib
from dataclasses import dataclass

from deprisk_desktop.domain.mind import BY_CODE, Subelement
from deprisk_desktop.locations import shipped

RISK, EVENTS = "suicide or self-harm", "life events"
_ENDING = re.compile(r"(?<=\w{3})(?:ings?|iness|ness|ies|ied|ed|es|ly|[sey])$")
STEM_LETTERS = 6
_PERSON = re.compile(
    r"\b(?:(i|im|ive|me|we)|he|she|his|her|they|their|you|your|someone|(?:my|our|a) (?:\w+ )?(?:m[ou]m|mother|dad"
    r"|father|parent|sister|brother|son|daughter|child|kid|husband|wife|partner|\w*friend|mate|cousin|aunt|colleague)s?)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Vocabulary:
    nouns: dict[Subelement, str]
    cues: dict[Subelement, re.Pattern[str]]
    topics: dict[str, re.Pattern[str]]
    general: frozenset[str]  # stems
    negations: re.Pattern[str]
    worse: re.Pattern[str]
    better: re.Pattern[str]
    weighty: re.Pattern[str]
    harm: re.Pattern[str]


@functools.cache
def vocabulary() -> Vocabulary:
    def pattern(cues: str) -> re.Pattern[str]:
        return re.compile(rf"\b(?:{cues})", re.IGNORECASE)

    read = tomllib.loads(shipped("resources", "summaries.toml").read_text("utf-8"))
    return Vocabulary(
        {BY_CODE[code]: words["noun"] for code, words in read["subelements"].items()},
        {BY_CODE[code]: pattern(words["cues"]) for code, words in read["subelements"].items()},
        {topic: pattern(cues) for topic, cues in read["topics"].items()},
        frozenset(map(stem, read["general"].split())),
        *(pattern(read[name]) for name in ("negations", "worse", "better", "weighty", "harm")),
    )


def is_own(sentence: str, cue: re.Match[str]) -> bool:
    """Whether the last person whom the sentence names before the cue, if any, is the writer."""
    named = _PERSON.findall(sentence[: cue.start()])
    return not named or bool(named[-1])


def stem(word: str) -> str:
    """Rough, but enough to see "sleeping" in "sleep"."""
    return _ENDING.sub("", word.lower())[:STEM_LETTERS]


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]{2,}", re.sub(r"['’](?:s|t|m|d|re|ve|ll)\b", "", text))


def content_of(text: str) -> set[str]:
    """The stems that say something."""
    return set(map(stem, words_of(text))) - vocabulary().general
