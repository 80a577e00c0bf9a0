"""A summary is statements that cite posts. This is what one is of, how it is made, and how it is typed."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.masking import masked
from deprisk_desktop.domain.posts import post_name

MIND, CLINICAL = "mind", "clinical"
KINDS = {MIND: "MIND summary", CLINICAL: "Clinical summary"}
PARTS = ("Mental state", "Patterns", "Change over time")
# How a language model may write each kind. The first is the default, and the rest are the papers'.
FACTS, DIRECT, POST_BY_POST, MINIMAL = "facts", "direct", "post-by-post", "minimal"
MAP_REDUCE, SINGLE_PROMPT = "map-reduce", "single-prompt"
WAYS = {MIND: (FACTS, DIRECT, POST_BY_POST, MINIMAL), CLINICAL: (MAP_REDUCE, SINGLE_PROMPT)}
MOST_WORDS = 350
LONGEST_EDIT = 50_000  # characters
OUT_OF_DATE = "Out of date: its posts or their ratings have changed since it was written."
_CITATIONS = re.compile(r"\s*\[((?:post-\d{1,15}[,; ]*)+)\]\.?")


@dataclass(frozen=True)
class Statement:
    text: str
    posts: tuple[int, ...]
    part: str = ""  # of a clinical summary


@dataclass(frozen=True)
class Method:
    kind: str = MIND
    model: str | None = None  # None writes by rule
    way: str | None = None

    def __post_init__(self) -> None:
        if self.way and self.way not in WAYS[self.kind]:
            raise DepRiskError(
                f"The {KINDS[self.kind]} has the ways {', '.join(WAYS[self.kind])}. Choose one of those."
            )
        if self.way not in (None, WAYS[self.kind][0]) and not self.model:
            raise DepRiskError(f'The way "{self.way}" needs a language model. Choose one (--model).')
        object.__setattr__(self, "way", self.way or WAYS[self.kind][0])

    @property
    def title(self) -> str:
        return f"{self.model}, {self.way}" if self.model else "by rule"


@dataclass(frozen=True)
class Summary:
    person: int
    scope: str  # which of their posts, in words
    method: Method
    basis: str  # a hash of the run, the posts and the ratings that it read
    statements: tuple[Statement, ...]
    note: str = ""  # what the check did, or why there is nothing to say
    edited: tuple[Statement, ...] | None = None
    id: int = 0  # once it is stored
    out_of_date: bool = False

    @property
    def current(self) -> tuple[Statement, ...]:
        return self.statements if self.edited is None else self.edited


def masked_statements(statements: Iterable[Statement]) -> tuple[Statement, ...]:
    """For a summary that leaves the project."""
    return tuple(replace(each, text=masked(each.text)) for each in statements)


def count_words(statements: Iterable[Statement]) -> int:
    return sum(len(statement.text.split()) for statement in statements)


def as_text(statements: Iterable[Statement], name: Callable[[int], str] = post_name) -> str:
    """A statement on each line, with its citations, under the heading of its part."""
    parts = []
    for part, group in groupby(statements, lambda statement: statement.part):
        lines = [f"{s.text} [{', '.join(map(name, s.posts))}]" if s.posts else s.text for s in group]
        parts.append("\n".join([f"{part}:"] * bool(part) + lines))
    return "\n\n".join(parts)


def from_text(text: str, posts: Collection[int]) -> tuple[Statement, ...]:
    """A researcher's own version, which may cite only these posts. It need not cite any."""
    if len(text) > LONGEST_EDIT:
        raise DepRiskError(f"A summary has at most {LONGEST_EDIT:,} characters. Shorten it.")
    statements, part = [], ""
    for line in text.splitlines():
        if line.strip().removesuffix(":") in PARTS:
            part = line.strip().removesuffix(":")
            continue
        pieces = _CITATIONS.split(line)
        for words, cited in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
            numbers = tuple(map(int, re.findall(r"\d+", cited)))
            if strangers := [number for number in numbers if number not in posts]:
                raise DepRiskError(f"{post_name(strangers[0])} is not one of this person's posts. Cite another.")
            if words.strip():
                statements.append(Statement(words.strip(), numbers, part))
    if not statements:
        raise DepRiskError("The edited summary is empty. Write something, or keep the one that there is.")
    return tuple(statements)
