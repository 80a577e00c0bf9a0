"""Rate a post's MIND self-states with the encoder that was adapted to them."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.odds import sigmoid
from deprisk_desktop.domain.ratings import Rating
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.domain.sentences import split_sentences
from deprisk_desktop.raters.head import linear
from deprisk_desktop.raters.language import beyond_the_encoder
from deprisk_desktop.raters.post_head import PostHead
from deprisk_desktop.raters.reading import evidence_for

SERIOUS = 5  # well-being from which one sentence outweighs the rest of its post


@dataclass(frozen=True, eq=False)
class MindHead:
    """Scores each sentence, and sums those up as the post's vector. A post head then gives the answers."""

    encoder: str
    weights: np.ndarray  # a sentence's vector to a logit for each subelement, and its well-being

    @classmethod
    def load(cls, path: Path, encoder: str) -> MindHead:
        return cls(encoder, load_file(path)["sentence"])

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.weights.tobytes()).hexdigest()

    @property
    def vector_kind(self) -> str:
        return f"{self.encoder}+{self.sha256[:8]}"

    def features(self, vectors: np.ndarray) -> np.ndarray:
        """From vectors by post and sentence. It starts with each subelement's strongest logit, and the length."""
        scores = linear(vectors, self.weights)
        logits, wellbeing = scores[..., :-1], scores[..., -1:]
        strongest, lowest = logits.max(axis=1), wellbeing.min(axis=1)
        states = sigmoid(logits.reshape(*logits.shape[:2], len(mind.STATES), -1).max(axis=-1))
        telling = states.max(axis=-1, keepdims=True) + 0.01
        length = np.full_like(lowest, np.log(vectors.shape[1]))
        moods = (wellbeing * telling).sum(axis=1) / telling.sum(axis=1), wellbeing.mean(axis=1), wellbeing.max(axis=1)
        shares = states.max(axis=1), states.mean(axis=1), np.log1p(states.sum(axis=1))
        crisis = lowest, np.maximum(0, SERIOUS - lowest)
        return np.hstack([strongest, length, sigmoid(strongest), *shares, *moods, *crisis, vectors.mean(axis=1)])


class MindRater:
    """Build it in the child process. It may be called from several threads."""

    def __init__(self, gguf: Path, scheme: Scheme, head: MindHead, post_head: PostHead) -> None:
        from deprisk_desktop.inference.encoder import Encoder  # the parent never loads llama.cpp

        self._encoder, self._scheme, self._head, self._post_head = Encoder(gguf), scheme, head, post_head

    def __call__(self, text: str) -> tuple[Rating, np.ndarray | None]:
        """The rating, and the post's vector if it was read."""
        sentences = split_sentences(text)
        if cause := beyond_the_encoder(text, sentences):
            return Rating(not_rated=cause), None
        vectors = self._encoder.encode([sentence.words for sentence in sentences])
        vector = self._head.features(vectors[None]).astype(np.float16)  # as stored, and so as a head is taught
        outputs = self._post_head.outputs(np.vstack([vector, self._head.features(vectors[:, None])]))
        answers, probabilities = self._scheme.settle(outputs[0])
        return Rating(answers, probabilities, evidence_for(self._scheme, answers, sentences, outputs[1:])), vector[0]
