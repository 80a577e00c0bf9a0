"""Rate a post with an encoder and a head."""

from pathlib import Path

import numpy as np

from deprisk_desktop.domain import ratings
from deprisk_desktop.domain.posts import PLACEHOLDERS
from deprisk_desktop.domain.ratings import Rating, Span
from deprisk_desktop.domain.sentences import Sentence, count_words, split_sentences
from deprisk_desktop.raters.head import Head
from deprisk_desktop.raters.language import is_english

# Part of a run's recipe. Raise it with any change to splitting, language rules or pooling that alters a rating.
READING_VERSION = 1
MOST_EVIDENCE = 5


class EncoderRater:
    """Build it in the child process. It may be called from several threads."""

    def __init__(self, gguf: Path, head: Head) -> None:
        from deprisk_desktop.inference.encoder import Encoder  # the parent never loads llama.cpp

        self._encoder = Encoder(gguf)
        self._head = head

    def __call__(self, text: str) -> tuple[Rating, np.ndarray | None]:
        """The rating, and the post's vector if it was read."""
        if text.strip().lower() in PLACEHOLDERS:
            return Rating(not_rated=ratings.REMOVED), None
        if not (sentences := split_sentences(text)):
            return Rating(not_rated=ratings.NO_WORDS), None
        words = [sentence.words for sentence in sentences]
        if not is_english(" ".join(words)):
            return Rating(not_rated=ratings.NOT_ENGLISH), None
        vectors = self._encoder.encode(words)
        probabilities, statements, tones = self._head.score(vectors, count_words(sentences))
        probabilities = probabilities.round(4)  # as exported, so that an answer always agrees with its figure
        answers = probabilities >= 0.5
        evidence = {
            self._head.questions[q]: _evidence(sentences, statements[:, q], tones[:, q])
            for q in np.flatnonzero(answers)
        }
        return Rating(answers.astype(np.float32), probabilities, evidence), vectors.mean(axis=0)


def _evidence(sentences: list[Sentence], statements: np.ndarray, tones: np.ndarray) -> list[Span]:
    """The sentences that state it, strongest first; where it is only implied, the one that comes nearest."""
    stating = [index for index in np.argsort(-statements, kind="stable")[:MOST_EVIDENCE] if statements[index] > 0]
    return [(sentences[index].start, sentences[index].end) for index in stating or [np.argmax(statements + tones)]]
