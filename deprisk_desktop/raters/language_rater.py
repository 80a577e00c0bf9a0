"""What both ways of rating with a language model share: the prompt in the model's own terms, and a post in parts."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from deprisk_desktop.domain import ratings
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.ratings import Rating
from deprisk_desktop.domain.schemes import Kind
from deprisk_desktop.domain.sentences import split_sentences
from deprisk_desktop.raters.prompts import Prompt, quoted
from deprisk_desktop.raters.reading import nothing_to_read

# Part of a run's recipe. Raise it with any change to the layout, parts or pooling that alters a rating.
PROMPTING_VERSION = 1
MOST_PART_TOKENS = 2048
FEWEST_PART_TOKENS = 64
MOST_TOKEN_CHARACTERS = 8  # on average: text longer than this allows is halved before it is tokenised
OVERLAP_CHARACTERS = 80
_SENTENCE_END = re.compile(r"[.!?]\s|\n")


class LanguageRater(ABC):
    """Build it in the child process, and call it from one thread."""

    def __init__(self, gguf: Path, prompt: Prompt, fast: bool) -> None:
        """Without `fast`, nothing that the model has read is used twice."""
        from deprisk_desktop.inference.chat import Chat  # the parent never loads llama.cpp
        from deprisk_desktop.inference.language_model import LanguageModel

        self._prompt, self._scheme, self._fast = prompt, prompt.scheme, fast
        self._chat = Chat(gguf)
        prefix, self._after_post = self._chat.around(prompt.turns())
        answer_tokens, branches = self._prepare()
        self._part_tokens = min(MOST_PART_TOKENS, self._chat.longest_context - len(prefix) - answer_tokens)
        if self._part_tokens < FEWEST_PART_TOKENS:
            raise DepRiskError(
                f"The prompt and its answers take {len(prefix) + answer_tokens:,} tokens, which leaves no room for a "
                f"post in this model's {self._chat.longest_context:,}. Use fewer examples or shorter definitions."
            )
        self._model = LanguageModel(gguf, self._chat, prefix, self._part_tokens + answer_tokens, branches)

    def __call__(self, text: str) -> tuple[Rating, None]:
        if cause := nothing_to_read(text, split_sentences(text)):
            return Rating(not_rated=cause), None
        return self._rate(text) or Rating(not_rated=ratings.NO_ANSWER), None

    @abstractmethod
    def scores(self, text: str) -> np.ndarray:
        """The scheme's outputs for a short text, as logits and before any calibration."""

    @abstractmethod
    def _prepare(self) -> tuple[int, int]:
        """How many tokens may follow the post, and in how many branches."""

    @abstractmethod
    def _rate(self, text: str) -> Rating | None: ...

    def _tokens_of(self, short_text: str) -> list[int]:
        return next(self._parts(short_text))

    def _parts(self, text: str) -> Iterator[list[int]]:
        """All of the text, in pieces that fit: halved between sentences where it can be, and else with an overlap."""
        if len(text) <= self._part_tokens * MOST_TOKEN_CHARACTERS:
            tokens = self._chat.words(quoted(text))
            if len(tokens) <= self._part_tokens:
                yield tokens
                return
        middle = len(text) // 2
        end = _SENTENCE_END.search(text, middle, middle + middle // 2)
        cut, overlap = (end.end(), 0) if end else (middle, min(OVERLAP_CHARACTERS, middle // 4))
        yield from self._parts(text[: cut + overlap])
        yield from self._parts(text[cut - overlap :])

    def _pooled(self, parts: np.ndarray, lengths: list[int]) -> np.ndarray:
        """A post's outputs from its parts'. A yes or a level is that of the highest part, so that none is drowned."""
        pooled = np.average(parts, axis=0, weights=lengths)
        for question, place in zip(self._scheme.questions, self._scheme.places, strict=True):
            if question.kind == Kind.YES_NO:
                pooled[place] = parts[:, place].max()
            elif question.kind == Kind.ORDINAL:
                at_least = parts[:, place][:, ::-1].cumsum(axis=1).max(axis=0)
                pooled[place] = np.diff(at_least, prepend=0)[::-1]
        return pooled
