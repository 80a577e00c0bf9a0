"""The skimmer: a tiny student of the encoder, which estimates its vectors in a fifteenth of the time.

It reads every sentence. The encoder then reads again those that could change what the post is found to state.
"""

import re
from itertools import compress
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from deprisk_desktop.domain.sentences import Sentence, count_words
from deprisk_desktop.raters.head import Head, Scores, linear

# In logits of a statement: from where one of suicide intent is read again, and within what of a yes any other is.
GRAVE_HINT, DOUBT = -3.0, 0.5
NEARLY = 0.4  # the probability of suicide intent from which a post that is not flagged is read again whole
LONGEST = 64  # tokens in the sentences that it learned from
# A sentence that names death is read again, whatever the skimmer made of it.
_DEATH = re.compile(r"\b(die|dying|dead|death|suicid\w*|kill\w* myself|kms|unaliv\w*|overdos\w*)\b", re.IGNORECASE)


class SkimmingEncoder:
    """Build it in the child process."""

    def __init__(self, encoder: Path, skimmer: tuple[Path, Path] | None, head: Head) -> None:
        """The skimmer is a GGUF, and the two layers that follow its pooling. With none, all is read in full."""
        from deprisk_desktop.inference.encoder import Encoder  # the parent never loads llama.cpp

        self._encoder, self._head = Encoder(encoder), head
        self._skimmer, self._layers = Encoder(skimmer[0]) if skimmer else None, load_file(skimmer[1]) if skimmer else {}

    def read(self, sentences: list[Sentence]) -> tuple[np.ndarray, Scores]:
        """Their vectors, and what the head makes of those."""
        tokens, words = [self._encoder.tokenise(sentence.words) for sentence in sentences], count_words(sentences)
        if not self._skimmer:
            return (exact := self._encoder.encode_tokens(tokens)), self._head.score(exact, words)
        hidden = linear(self._skimmer.encode_tokens(tokens), self._layers["hidden"])
        vectors = linear(np.maximum(hidden, 0), self._layers["output"])

        def read_again(which: np.ndarray) -> Scores:
            if which.any():
                vectors[which] = self._encoder.encode_tokens(list(compress(tokens, which)))
            return self._head.score(vectors, words)

        beyond = [len(ids) > LONGEST or bool(_DEATH.search(s.words)) for s, ids in zip(sentences, tokens, strict=True)]
        scores = read_again(doubtful := in_doubt(vectors, self._head) | beyond)
        return vectors, read_again(~doubtful) if nearly_grave(scores, self._head) else scores


def nearly_grave(scores: Scores, head: Head) -> bool:
    return any(NEARLY < chance < 0.5 for chance in compress(scores.probabilities.tolist(), head.strict))


def in_doubt(vectors: np.ndarray, head: Head) -> np.ndarray:
    """By sentence. For an emotion that is not strict, only its strongest sentence decides."""
    statements = linear(vectors, head.sentence_weights[:, : len(head.questions)])
    deciding = (statements == statements.max(axis=0)) & (np.abs(statements) < DOUBT)
    return np.where(head.strict, statements > GRAVE_HINT, deciding).any(axis=1)
