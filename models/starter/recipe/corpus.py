"""The starter model's training text: public posts with model-made labels, and model-written examples."""

import csv
import hashlib
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from deprisk_desktop.domain.sentences import plain_words, split_sentences

STARTER = Path(__file__).parent.parent
DATA = STARTER / "data"
EMOTIONS = (
    "anger", "cognitive_dysfunction", "emptiness", "hopelessness",
    "loneliness", "sadness", "suicide_intent", "worthlessness",
)  # fmt: skip
SUICIDE = EMOTIONS.index("suicide_intent")
CODES = [emotion[:3] for emotion in EMOTIONS]
CHANCE_IF_OVER = 0.08
ADAPTER_COMMENTS = 12_000
CHANCE_BY_GRADE = np.array([0.0, 0.3, 0.8, 1.0])
# GoEmotions' label numbers: anger, annoyance, disappointment, grief and sadness, as our grades.
GOEMOTIONS_GRADES = {2: "ang3", 3: "ang1", 9: "sad1", 16: "sad3", 25: "sad2"}
GOEMOTIONS_NEGATIVE = {2, 3, 9, 10, 11, 12, 14, 16, 19, 24, 25}


@dataclass
class Post:
    source: str
    text: str
    chances: np.ndarray  # of each emotion, for the whole post
    spans: list[tuple[int, int, np.ndarray]] = field(default_factory=list)  # none: the text is one example

    @property
    def key(self) -> str:
        return key_of(self.text)

    @property
    def held_out(self) -> bool:
        """One post in eight is kept from the adapter, to show how its training goes."""
        return int(self.key, 16) % 8 == 0

    def sentences(self) -> Iterator[tuple[str, np.ndarray]]:
        """What the product would read, each piece with the chances of the spans that it mostly overlaps."""
        if not self.spans:
            yield plain_words(self.text), self.chances
            return
        for piece in split_sentences(self.text):
            overlapping = [
                chances
                for start, end, chances in self.spans
                if min(end, piece.end) - max(start, piece.start) > min(end - start, piece.end - piece.start) / 2
            ]
            yield piece.words, np.max([parse_grades("-"), *overlapping], axis=0)


def key_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def parse_grades(grades: str) -> np.ndarray:
    found = dict(re.findall(r"([a-z]{3})([123])", grades))
    return CHANCE_BY_GRADE[[int(found.get(code, 0)) for code in CODES]]


def read_posts(public: Path) -> list[Post]:
    """Public posts that a model graded. The project holds their hashes and offsets, never their text."""
    texts = {key_of(text): text for text, _ in goemotions(public)}
    for name, column in (("reddit-communities", "post"), ("cssrs", "text")):
        texts |= {key_of(row[column]): row[column] for row in public_rows(public, name)}
    posts = []
    for source, key, grades in _rows("readings.txt"):
        spans = [(0, len(texts[key]), parse_grades("-"))] + [
            (int(start), int(end), parse_grades(grade))
            for grade in grades.split()
            for start, end in re.findall(r"(\d+)-(\d+)", grade)
        ]
        posts.append(Post(source, texts[key], parse_grades(grades), spans))
    return posts


def written_sentences() -> list[Post]:
    """In a near miss, grade 1 is a feeling that is plainly over, so it counts for less than a faint hint does."""
    examples = [Post(f"written {kind}", text, parse_grades(grades)) for kind, grades, text in _rows("sentences.txt")]
    for example in examples:
        if example.source != "written plain":
            example.chances[example.chances == CHANCE_BY_GRADE[1]] = CHANCE_IF_OVER
    return examples


def written_posts() -> list[Post]:
    posts = []
    for block in (DATA / "posts.txt").read_text("utf-8").strip().split("\n\n"):
        heading, *lines = block.split("\n")
        post = Post("written post", "", parse_grades(heading))
        for grades, sentence in (line.split("|", 1) for line in lines):
            post.spans.append((len(post.text), len(post.text) + len(sentence), parse_grades(grades)))
            post.text += sentence + (" " if post.text else "\n\n")  # the first line is the title
        posts.append(post)
    return posts


def long_posts() -> list[Post]:
    """Model-written posts that have only an impression, and no grades for their sentences."""
    return [
        Post("long post", f"{title}\n\n{body}", _impression(digits)) for digits, title, body in _rows("long_posts.txt")
    ]


def impressions() -> dict[str, np.ndarray]:
    """By key: the share of generous raters whom a model expected to see each emotion in the whole post."""
    given = {key: _impression(digits) for key, digits in _rows("impressions.txt")}
    return given | {post.key: post.chances for post in long_posts()}


def _impression(digits: str) -> np.ndarray:
    return (np.array(list(digits), float) + 0.5) / 10


def risks() -> dict[str, tuple[int, int]]:
    """By key: a model's answers to the schemes `risk` and `depression`."""
    return {key: ("LMH".index(level), int(int(readers) >= 5)) for key, level, readers in _rows("risks.txt")}


def everyday_comments(public: Path, graded: list[Post]) -> list[Post]:
    """The GoEmotions comments that were not graded, with what their human raters' labels say of our emotions."""
    known = {post.text for post in graded}
    comments = []
    for text, labels in goemotions(public):
        if text not in known and split_sentences(text):
            grades = " ".join(sorted(GOEMOTIONS_GRADES.get(label, "") for label in labels))
            source = "negative comment" if labels & GOEMOTIONS_NEGATIVE else "ordinary comment"
            comments.append(Post(source, text, parse_grades(grades)))
    random.Random(0).shuffle(comments)
    return comments


def teacher_chances() -> dict[str, np.ndarray]:
    """By the key of a post, or of one sentence."""
    return {key: np.array(chances.split(), float) for key, chances in _rows("teacher.txt")}


def public_rows(public: Path, name: str) -> list[dict[str, str]]:
    with (public / name / "posts.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def goemotions(public: Path) -> Iterator[tuple[str, set[int]]]:
    for line in (public / "goemotions" / "train.tsv").read_text("utf-8").rstrip("\n").split("\n"):
        text, labels, _ = line.split("\t")
        yield text, set(map(int, labels.split(",")))


def _rows(name: str) -> list[list[str]]:
    return [line.split("|", 2) for line in (DATA / name).read_text("utf-8").splitlines()]
