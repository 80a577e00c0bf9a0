"""The papers' way: the model writes its answers as JSON, under a grammar, in one trial or several."""

import hashlib
from pathlib import Path

import numpy as np

from deprisk_desktop.domain.ratings import Rating
from deprisk_desktop.domain.schemes import Kind
from deprisk_desktop.raters.language_rater import LanguageRater
from deprisk_desktop.raters.prompts import Prompt


class GeneratingRater(LanguageRater):
    def __init__(
        self, gguf: Path, prompt: Prompt, fast: bool, trials: int = 1, temperature: float = 0, seed: int = 0
    ) -> None:
        super().__init__(gguf, prompt, fast)
        self._trials, self._temperature, self._seed = trials, temperature, seed

    def scores(self, text: str) -> np.ndarray:
        outputs = self._trial([self._tokens_of(text)], 0)
        return np.full(self._scheme.places[-1].stop, np.nan) if outputs is None else outputs - 0.5

    def _prepare(self) -> tuple[int, int]:
        self._grammar, self._lead = self._prompt.grammar(), self._chat.markup(self._after_post)
        self._most_tokens = self._prompt.longest_answer() + 1
        return len(self._lead) + self._most_tokens, 1

    def _rate(self, text: str) -> Rating | None:
        """Of several trials the answer is the median, or the commonest option, and a probability is their share."""
        parts = list(self._parts(text))
        finished = [outputs for trial in range(self._trials) if (outputs := self._trial(parts, trial)) is not None]
        if len(finished) < self._trials:
            return None
        trials, _ = self._scheme.settle(np.array(finished))
        if self._trials == 1:
            return Rating(trials[0])
        shares = np.mean(finished, axis=0)
        for number, (question, place) in enumerate(zip(self._scheme.questions, self._scheme.places, strict=True)):
            if question.kind == Kind.NUMERIC:
                shares[place] = np.median(trials[:, number])
        return Rating(*self._scheme.settle(shares), trials=trials)

    def _trial(self, parts: list[list[int]], trial: int) -> np.ndarray | None:
        """One trial's answers, as outputs that leave no doubt."""
        outputs = []
        for part in parts:
            # Seeded by the words, so that a post's trials do not depend on its place or on where a job stopped.
            seed = int.from_bytes(hashlib.sha256(repr((self._seed, trial, part)).encode()).digest()[:4]) >> 1
            written = self._model.generate(
                [*part, *self._lead], self._grammar, self._temperature, seed, self._most_tokens, plain=not self._fast
            )
            if written is None:
                return None
            outputs.append(self._certain(self._prompt.parse(written)))
        return self._certain(self._scheme.settle(self._pooled(np.array(outputs), list(map(len, parts))))[0])

    def _certain(self, answers: np.ndarray) -> np.ndarray:
        each = zip(self._scheme.questions, answers, strict=True)
        return np.concatenate(
            [np.equal(q.values, answer) if q.options else [answer] for q, answer in each], dtype=float
        )
