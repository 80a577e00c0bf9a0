"""Rate a post with an encoder and its heads."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from deprisk_desktop.domain.ratings import Rating, Span
from deprisk_desktop.domain.schemes import Question, Scheme
from deprisk_desktop.domain.sentences import Sentence, split_sentences
from deprisk_desktop.raters.head import Head, Scores, post_features
from deprisk_desktop.raters.language import beyond_the_encoder
from deprisk_desktop.raters.post_head import PostHead
from deprisk_desktop.raters.reading import MOST_EVIDENCE, supporting
from deprisk_desktop.raters.skimmer import SkimmingEncoder

# In a run's recipe. Raise it with any change to splitting, language rules, skimming or pooling that alters a rating.
READING_VERSION = 1


class EncoderRater:
    """Build it in the child process. It may be called from several threads."""

    def __init__(
        self,
        make_encoder: Callable[[], SkimmingEncoder],
        scheme: Scheme,
        head: Head,
        post_heads: Sequence[PostHead] = (),
    ) -> None:
        """A question is answered by the post head that has it, and otherwise by `head`."""
        self._encoder = make_encoder()
        self._scheme, self._head, self._post_heads = scheme, head, post_heads
        places, start = {name: [n] for n, name in enumerate(head.questions)}, len(head.questions)
        for scheme_of_head in (post_head.scheme for post_head in post_heads):
            for name, place in zip(scheme_of_head.names, scheme_of_head.places, strict=True):
                places[name] = list(range(start + place.start, start + place.stop))
            start += scheme_of_head.places[-1].stop
        self._places = places  # among the outputs of all the heads, side by side
        self._order = [place for name in scheme.names for place in places[name]]

    def __call__(self, text: str) -> tuple[Rating, np.ndarray | None]:
        """The rating, and the post's vector if it was read."""
        sentences = split_sentences(text)
        if cause := beyond_the_encoder(text, sentences):
            return Rating(not_rated=cause), None
        vectors, scores = self._encoder.read(sentences)
        vector = scores.features.astype(np.float16)  # as stored, so that a head reads what it was taught from
        answers, probabilities = self._scheme.settle(self._outputs(scores.probabilities, vector)[self._order])
        alone = self._outputs_by_sentence(vectors, scores) if self._post_heads else scores.statements
        evidence = {
            question.name: self._evidence(question, int(answer), sentences, scores, alone)
            for question, answer in zip(self._scheme.questions, answers.tolist(), strict=True)
            if question.calls_for_evidence(answer)
        }
        return Rating(answers, probabilities, evidence), vector

    def _outputs(self, own: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        return np.concatenate([own, *(head.outputs(vectors) for head in self._post_heads)], axis=-1)

    def _outputs_by_sentence(self, vectors: np.ndarray, scores: Scores) -> np.ndarray:
        sentences = zip(vectors[:, None], scores.statements[:, None], scores.tones[:, None], strict=True)
        return self._outputs(scores.statements, np.array([post_features(*sentence) for sentence in sentences]))

    def _evidence(
        self, question: Question, answer: int, sentences: list[Sentence], scores: Scores, alone: np.ndarray
    ) -> list[Span]:
        """The sentences that state it, strongest first; where it is only implied, the one that comes nearest."""
        places = self._places[question.name]
        if places[0] >= len(self._head.questions):
            return supporting(question, answer, sentences, alone[:, places])
        statements, tones = scores.statements[:, places[0]], scores.tones[:, places[0]]
        stating = [index for index in np.argsort(-statements, kind="stable")[:MOST_EVIDENCE] if statements[index] > 0]
        return [sentences[index][:2] for index in stating or [np.argmax(statements + tones)]]


def mean_vectors(gguf: Path, texts: Sequence[str]) -> np.ndarray:
    """For the child process."""
    from deprisk_desktop.inference.encoder import Encoder

    encoder = Encoder(gguf)
    return np.array([encoder.encode([s.words for s in split_sentences(text)] or [text]).mean(axis=0) for text in texts])
