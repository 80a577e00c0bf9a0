"""The skimmer: a tiny student of the encoder, which estimates its vectors in a fifteenth of the time.

It reads every sentence. The encoder then reads again those on which an answer could turn.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from deprisk_desktop.domain.sentences import Sentence, count_words
from deprisk_desktop.raters.head import Head, Scores, linear

HINT = -3.5  # the logit of a grave statement from which a sentence is read again
DOUBT = 0.5  # and within what of a yes the strongest sentence for any emotion is
NEARLY = 0.4  # the probability of suicide intent from which a post that is not flagged is read again whole
LONGEST = 64  # tokens in the sentences that it learned from
# A sentence that names death is a hint, whatever the skimmer made of it.
_DEATH = re.compile(r"\b(die|dying|dead|death|suicid\w*|kill\w* myself|kms|unaliv\w*|overdos\w*)\b", re.IGNORECASE)


class SkimmingEncoder:
    """Build it in the child process."""

    def __init__(self, encoder: Path, skimmer: tuple[Path, Path] | None, head: Head) -> None:
        """The skimmer is a GGUF, and the two layers that follow its pooling. With none, all is read in full."""
        from deprisk_desktop.inference.encoder import Encoder  # the parent never loads llama.cpp

        self._encoder, self._head, self._grave = Encoder(encoder), head, head.strict.index(True)
        self._skimmer = Encoder(skimmer[0]) if skimmer else None
        self._layers = load_file(skimmer[1]) if skimmer else {}

    def read(self, sentences: list[Sentence]) -> tuple[np.ndarray, Scores]:
        """Their vectors, and what the head makes of those."""
        tokens, words = [self._encoder.tokenise(sentence.words) for sentence in sentences], count_words(sentences)
        if not self._skimmer:
            return (exact := self._encoder.encode_tokens(tokens)), self._head.score(exact, words)
        hidden = linear(self._skimmer.encode_tokens(tokens), self._layers["hidden"])
        vectors = linear(np.maximum(hidden, 0), self._layers["output"])
        scores, skimmed = self._head.score(vectors, words), set(range(len(sentences)))

        def read_again(which: Sequence[int]) -> float:
            nonlocal scores
            if rows := sorted(skimmed.intersection(which)):
                vectors[rows] = self._encoder.encode_tokens([tokens[row] for row in rows])
                skimmed.difference_update(rows)
                scores = self._head.score(vectors, words)
            return scores.probabilities[self._grave]

        stated = scores.statements[:, self._grave].tolist()
        hints = [n for n, sentence in enumerate(sentences) if stated[n] > HINT or _DEATH.search(sentence.words)]
        first = sorted(hints, key=stated.__getitem__)[-1:] + [n for n, ids in enumerate(tokens) if len(ids) > LONGEST]
        first += scores.statements.argmax(axis=0)[np.abs(scores.statements.max(axis=0)) < DOUBT].tolist()
        # It reads on only while the post is not flagged.
        if read_again(first) < 0.5 and NEARLY < read_again(hints) < 0.5:
            read_again(range(len(sentences)))
        return vectors, scores
