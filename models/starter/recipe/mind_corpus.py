"""The training text for MIND: open posts with model-made codes, and model-written sentences and posts."""

import random
from dataclasses import dataclass
from pathlib import Path

import corpus
import numpy as np

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.sentences import split_sentences

DATA = corpus.DATA / "mind"
COMMENTS = 7000  # that the adapter learns from
NEUTRAL = 27
# GoEmotions' neutral, and its reactions to other things: admiration, amusement, approval, confusion, curiosity,
# disapproval and surprise.
STATELESS = {NEUTRAL, 0, 1, 4, 6, 7, 10, 26}
NO_SIGN = 7.0  # the well-being of text that shows nothing of it


@dataclass
class Post:
    source: str  # "open", "post", "sentence" or "comment"
    text: str
    sentences: list[tuple[str, list[str]]]  # each with its codes
    wellbeing: float = NO_SIGN
    presences: tuple[float, float] = (np.nan, np.nan)

    @property
    def held_out(self) -> bool:
        """One in eight is kept from the adapter, so that the post head can be fitted to text that it never saw."""
        return int(corpus.key_of(self.text), 16) % 8 == 0

    @property
    def codes(self) -> list[str]:
        return [code for _, codes in self.sentences for code in codes]


def open_posts(public: Path) -> list[Post]:
    """The project holds their hashes and offsets, never their text."""
    sets = (("reddit-communities", "post"), ("cssrs", "text"))
    texts = {corpus.key_of(row[c]): row[c] for name, c in sets for row in corpus.public_rows(public, name)}
    posts = []
    for key, figures, coded in _rows("readings.txt"):
        codes = {place: names.split(",") for place, names in (part.split(":") for part in coded.split())}
        sentences = [(s.words, codes.get(f"{s.start}-{s.end}", [])) for s in split_sentences(texts[key])]
        posts.append(_post("open", texts[key], sentences, figures))
    return posts


def written_posts() -> list[Post]:
    posts = []
    for path in sorted(DATA.glob("posts*.txt")):
        for heading, *lines in (block.split("\n") for block in path.read_text("utf-8").strip().split("\n\n")):
            sentences = [(text, _codes(codes)) for codes, text in (line.split("|") for line in lines)]
            posts.append(_post("post", " ".join(text for text, _ in sentences), sentences, heading.removeprefix("#")))
    return posts


def written_sentences() -> list[Post]:
    rows = _rows("sentences*.txt")
    return [Post("sentence", text, [(text, _codes(codes))], _wellbeing(level)) for codes, level, text in rows]


def stateless_comments(public: Path) -> list[Post]:
    """In a seeded order."""
    texts = [text for text, labels in corpus.goemotions(public) if labels <= STATELESS]
    random.Random(0).shuffle(texts)
    posts = (Post("comment", text, [(s.words, []) for s in split_sentences(text)], NO_SIGN, (1, 1)) for text in texts)
    return [post for post in posts if post.sentences]


def chances_of(codes: list[str]) -> np.ndarray:
    return np.array([subelement.code in codes for subelement in mind.SUBELEMENTS], np.float32)


def _post(source: str, text: str, sentences: list[tuple[str, list[str]]], figures: str) -> Post:
    adaptive, maladaptive, wellbeing = figures.split()
    return Post(source, text, sentences, _wellbeing(wellbeing), (int(adaptive), int(maladaptive)))


def _codes(written: str) -> list[str]:
    return [mind.BY_CODE[code].code for code in written.split() if code != "-"]


def _wellbeing(written: str) -> float:
    return NO_SIGN if written == "-" else float(written)


def _rows(pattern: str) -> list[list[str]]:
    return [line.split("|") for path in sorted(DATA.glob(pattern)) for line in path.read_text("utf-8").splitlines()]
