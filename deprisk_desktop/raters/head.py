"""A head: two small linear models that turn a post's sentence vectors into probabilities."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file


@dataclass(frozen=True)
class Head:
    """The first model scores each sentence. The second scores the post from `post_features`."""

    encoder: str  # the identity of the encoder whose vectors it reads
    questions: tuple[str, ...]
    sentence_weights: np.ndarray  # (width + 1, questions); the last row is the bias
    post_weights: np.ndarray  # (features + 1, questions), likewise

    @classmethod
    def load(cls, path: Path) -> "Head":
        with safe_open(path, "numpy") as file:
            about = json.loads(file.metadata()["about"])
            return cls(
                about["encoder"], tuple(about["questions"]), file.get_tensor("sentence"), file.get_tensor("post")
            )

    def save(self, path: Path) -> None:
        tensors = {"sentence": self.sentence_weights, "post": self.post_weights}
        save_file(
            {name: np.ascontiguousarray(tensor, np.float32) for name, tensor in tensors.items()},
            path,
            {"about": json.dumps({"encoder": self.encoder, "questions": self.questions})},
        )

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.sentence_weights.tobytes() + self.post_weights.tobytes()).hexdigest()

    def score(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The post's probability for each question, and each sentence's logit for it."""
        sentences = linear(vectors, self.sentence_weights)
        return sigmoid(linear(post_features(vectors, sentences), self.post_weights)), sentences


def post_features(vectors: np.ndarray, sentence_logits: np.ndarray) -> np.ndarray:
    """For each question the strongest sentence, then for each the share of sentences; the length; the mean vector.

    The strongest sentence keeps one statement from drowning in a long post, and the length allows for
    the extra chances that a long post has to hold a false one.
    """
    strongest, share = sentence_logits.max(axis=0), sigmoid(sentence_logits).mean(axis=0)
    return np.concatenate([strongest, share, [np.log(len(vectors))], vectors.mean(axis=0)])


def linear(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return inputs @ weights[:-1] + weights[-1]


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)
