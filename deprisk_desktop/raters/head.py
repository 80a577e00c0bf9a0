"""The starter's head for the emotions: small linear models that turn a post's sentence vectors into probabilities.

Each sentence is scored for what it states and for its tone. From those, a post gets four kinds of score:

- *stated*: its strongest sentence, allowing for length, so that one statement is never drowned;
- *impression*: what the whole post conveys, which ranks best but cannot tell whose trouble it is;
- *own*: whether the post tells of a present feeling of the writer's own;
- *about self*: how far they write about themselves, and not to someone else.

The probability is the impression, held up by what is stated and held down where the feeling is not the
writer's or no sentence supports it.
"""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from deprisk_desktop.domain.odds import sigmoid

# A bound decides on which side of one half a probability falls. Flattened beyond that, it leaves most of the
# ranking to the impression, until there is no doubt left.
BOUND_SLOPE = 0.3
NO_DOUBT_LOGIT = 2.0
# A yes needs a sentence that leans that way. In `few_words` it must state it; in a long post a hint will do.
LEEWAY = 3.0
MOSTLY_ABOUT_SELF = 0.5
_BY_QUESTION = ("questions", "strict", "few_words")


class Scores(NamedTuple):
    probabilities: np.ndarray  # by question
    statements: np.ndarray  # logits, by sentence and question
    tones: np.ndarray  # likewise
    features: np.ndarray  # `post_features`: the vector that is stored, and that other heads read


@dataclass(frozen=True)
class Head:
    """The last row of each matrix is its bias."""

    encoder: str  # the identity of the encoder whose vectors it reads
    questions: tuple[str, ...]
    strict: tuple[bool, ...]  # where a false yes costs most: discounted in a post that is not about the writer
    few_words: tuple[int, ...]
    sentence_weights: np.ndarray  # a vector to statements and tones
    post_weights: np.ndarray  # `post_features` to stated, impression, own and about self

    @classmethod
    def load(cls, path: Path) -> Head:
        with safe_open(path, "numpy") as file:
            about = json.loads(file.metadata()["about"])
            weights = file.get_tensor("sentence"), file.get_tensor("post")
        questions, strict, few_words = (tuple(about[name]) for name in _BY_QUESTION)
        return cls(about["encoder"], questions, strict, few_words, *weights)

    def save(self, path: Path) -> None:
        tensors = {"sentence": self.sentence_weights, "post": self.post_weights}
        about = {"encoder": self.encoder, **{name: getattr(self, name) for name in _BY_QUESTION}}
        tensors = {name: np.ascontiguousarray(tensor, np.float32) for name, tensor in tensors.items()}
        save_file(tensors, path, {"about": json.dumps(about)})

    @property
    def sha256(self) -> str:
        content = bytes(self.strict + self.few_words) + self.sentence_weights.tobytes() + self.post_weights.tobytes()
        return hashlib.sha256(content).hexdigest()

    @property
    def vector_kind(self) -> str:
        """Names the vectors that it makes. Those of different kinds never mix."""
        return f"{self.encoder}+{hashlib.sha256(self.sentence_weights.tobytes()).hexdigest()[:8]}"

    def score(self, vectors: np.ndarray, words: int) -> Scores:
        statements, tones = linear(vectors, self.sentence_weights).reshape(len(vectors), 2, -1).swapaxes(0, 1)
        features = post_features(vectors, statements, tones)
        post = linear(features, self.post_weights)
        (stated, impression), (own, about_self) = post[:-2].reshape(2, -1), post[-2:]

        implied = np.minimum(impression, np.clip(BOUND_SLOPE * own, own, own + NO_DOUBT_LOGIT))
        unsupported = stated + LEEWAY * np.maximum(0, np.log(np.divide(words, self.few_words))) < 0
        implied = np.where(unsupported, np.minimum(implied, _just_no(impression)), implied)
        discount = np.where(self.strict, min(1, sigmoid(about_self) / MOSTLY_ABOUT_SELF) ** 2, 1)
        floor = stated if len(vectors) == 1 else np.minimum(stated, BOUND_SLOPE * stated)
        return Scores(np.maximum(sigmoid(floor), discount * sigmoid(implied)), statements, tones, features)


def _just_no(logits: np.ndarray) -> np.ndarray:
    """Just under one half, keeping their order."""
    return -0.1 + 0.02 * np.minimum(logits, 4)


def post_features(vectors: np.ndarray, statements: np.ndarray, tones: np.ndarray) -> np.ndarray:
    """The strongest statements, their shares of the sentences, the length, the mean and top tones, the mean vector."""
    stated = [statements.max(axis=0), sigmoid(statements).mean(axis=0), [np.log(len(vectors))]]
    return np.concatenate([*stated, tones.mean(axis=0), tones.max(axis=0), vectors.mean(axis=0)])


def linear(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return inputs @ weights[:-1] + weights[-1]
