"""What every model's reading of a post has in common: when there is nothing to read, and which words support it."""

import numpy as np

from deprisk_desktop.domain import ratings
from deprisk_desktop.domain.posts import PLACEHOLDERS
from deprisk_desktop.domain.ratings import Span
from deprisk_desktop.domain.schemes import Kind, Question
from deprisk_desktop.domain.sentences import Sentence

MOST_EVIDENCE = 5


def nothing_to_read(text: str, sentences: list[Sentence]) -> str | None:
    """The cause, if so."""
    if text.strip().lower() in PLACEHOLDERS:
        return ratings.REMOVED
    return None if sentences else ratings.NO_WORDS


def supporting(question: Question, answer: int, sentences: list[Sentence], outputs: np.ndarray) -> list[Span]:
    """The sentences that would get the post's answer on their own, strongest first; failing that, the nearest one.

    `outputs` are the question's, for each sentence read alone.
    """
    if question.kind == Kind.ORDINAL:
        support = outputs[:, answer:].sum(axis=1)
    else:
        support = outputs[:, answer if question.options else 0]
    strongest = np.argsort(-support, kind="stable")[:MOST_EVIDENCE]
    return [sentences[index][:2] for index in [n for n in strongest if support[n] >= 0.5] or strongest[:1]]
