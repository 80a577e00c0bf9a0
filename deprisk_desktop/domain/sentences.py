"""Cut a post into the pieces that are read, and shown as evidence."""

import html
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import sentencex

# Text with no punctuation is read in overlapping windows, so that one statement is neither drowned nor cut in two.
WINDOW_WORDS = 36
OVERLAP_WORDS = 8

# A line break between lower-case words is a wrapped line, not the end of a sentence.
_LINE = re.compile(
    r"(?P<quoted>[ \t]*+(?:>|&gt;)(?![!._:<]).*)"  # but not a spoiler or an emoticon
    r"|(?:.|(?<=[a-z,])\n(?=[a-z]))+"
)
_GREENTEXT = re.compile(r"(?:>|&gt;) ?(?:be me|mfw|tfw)\b", re.IGNORECASE)  # there, > marks the writer's own story
_ENTITY = re.compile(r"&#?\w{1,10};")
_ODD_SPACE = re.compile(r"[^\S ]")
_TOKEN = re.compile(r"\S{1,200}")
NOT_WORDS = re.compile(
    r"(?:https?://|\bwww\.)\S+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]*\w|(?<!\w)(?:@|/?[ur]/)\w+"
    r"|</?(?:p|br|b|i|a|em|div|span)\b[^<>]*>",
    re.IGNORECASE,
)
_LETTER = re.compile(r"[^\W\d_]")
_PLAIN_MARKS = str.maketrans("‘’“”–—", "''\"\"--", "*\u200b")


class Sentence(NamedTuple):
    start: int
    end: int
    words: str  # what the model reads: no links, handles or markup


def split_sentences(text: str) -> list[Sentence]:
    """The writer's sentences. Lines that quote someone else are left out, unless there is nothing else."""
    own: list[Sentence] = []
    quoted: list[Sentence] = []
    quotes_others = not _GREENTEXT.search(text)
    for line in _LINE.finditer(text):
        found = quoted if line["quoted"] and quotes_others else own
        for start, end in _pieces(line[0]):
            words = plain_words(line[0][start:end])
            if _LETTER.search(words):
                found.append(Sentence(line.start() + start, line.start() + end, words))
    return own or quoted


def count_words(sentences: list[Sentence]) -> int:
    return sum(len(sentence.words.split()) for sentence in sentences)


def plain_words(text: str) -> str:
    text = unicodedata.normalize("NFKC", _ENTITY.sub(lambda match: html.unescape(match[0]), text)).translate(
        _PLAIN_MARKS
    )
    return " ".join(NOT_WORDS.sub(" ", text).split())


def _pieces(line: str) -> Iterator[tuple[int, int]]:
    # Blanking links keeps their dots from ending a sentence, and keeps every offset.
    line = NOT_WORDS.sub(lambda match: " " * len(match[0]), line)
    line = _ODD_SPACE.sub(" ", line)  # sentencex panics on a multi-byte space before a full stop
    for sentence in sentencex.get_sentence_boundaries("en", line):
        tokens = [match.span() for match in _TOKEN.finditer(line, sentence["start_index"], sentence["end_index"])]
        if not tokens:
            continue
        windows = max(1, -(-(len(tokens) - OVERLAP_WORDS) // (WINDOW_WORDS - OVERLAP_WORDS)))
        stride = (len(tokens) - OVERLAP_WORDS) / windows
        for window in range(windows):
            yield tokens[round(window * stride)][0], tokens[round((window + 1) * stride) + OVERLAP_WORDS - 1][1]
