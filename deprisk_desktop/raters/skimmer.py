"""The skimmer: a student of the encoder, which estimates its vectors in under a third of the work.

It reads every sentence. The encoder then reads again those that could change what the post is found to state.
"""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from deprisk_desktop.raters.head import Head, linear

# In logits of a statement: from where one of suicide intent is read again, and within what of a yes any other is.
GRAVE_HINT, DOUBT = -3.0, 1.0
NEARLY = 0.4  # the probability of suicide intent from which a post that is not flagged is read again whole


class SkimmingEncoder:
    """Build it in the child process."""

    def __init__(self, encoder: Path, skimmer: Path, output: np.ndarray, head: Head) -> None:
        from deprisk_desktop.inference.encoder import Encoder  # the parent never loads llama.cpp

        self._encoder, self._skimmer, self._output, self._head = Encoder(encoder), Encoder(skimmer), output, head

    def encode(self, sentences: Sequence[str]) -> np.ndarray:
        tokens = list(map(self._encoder.tokenise, sentences))
        vectors = linear(self._skimmer.encode_tokens(tokens), self._output)

        def read_again(which: np.ndarray) -> None:
            if which.any():
                vectors[which] = self._encoder.encode_tokens(list(compress(tokens, which)))

        read_again(doubtful := in_doubt(vectors, self._head))
        if nearly_grave(vectors, sum(len(sentence.split()) for sentence in sentences), self._head):
            read_again(~doubtful)
        return vectors


def nearly_grave(vectors: np.ndarray, words: int, head: Head) -> bool:
    chances = head.score(vectors, words).probabilities[list(head.strict)]
    return bool(((chances > NEARLY) & (chances < 0.5)).any())


def in_doubt(vectors: np.ndarray, head: Head) -> np.ndarray:
    """By sentence. For an emotion that is not strict, only its strongest sentence decides."""
    statements = linear(vectors, head.sentence_weights[:, : len(head.questions)])
    deciding = (statements == statements.max(axis=0)) & (np.abs(statements) < DOUBT)
    return np.where(head.strict, statements > GRAVE_HINT, deciding).any(axis=1)
