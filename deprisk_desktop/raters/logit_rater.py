"""Answer every question from the model's logits, in one pass over the post.

Each question is a branch that starts the JSON answer with that question's key. The next token's logits choose
among its answers. Answers that begin alike, such as "very low" and "very high", get a further branch where they part.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.ratings import Rating, Span
from deprisk_desktop.domain.schemes import Kind, Question
from deprisk_desktop.domain.sentences import split_sentences
from deprisk_desktop.raters.language_rater import LanguageRater
from deprisk_desktop.raters.probes import Calibration
from deprisk_desktop.raters.prompts import Prompt, member
from deprisk_desktop.raters.reading import evidence_for
from deprisk_desktop.raters.scaling import outputs_from, softmax

MOST_BRANCHES = 64  # at once; llama.cpp limits a context's sequences
MOST_NUMBERS = 11  # a wider numeric scale is read at this many even steps


class _Fork(NamedTuple):
    question: int
    tokens: list[int]
    ways: dict[int, list[int]]  # each next token, and the answers that it leads to


class LogitRater(LanguageRater):
    def __init__(self, gguf: Path, prompt: Prompt, fast: bool, calibration: Calibration | None = None) -> None:
        super().__init__(gguf, prompt, fast)
        self._calibration = calibration or Calibration.none(prompt.scheme)

    def scores(self, text: str) -> np.ndarray:
        return self._scores(self._tokens_of(text), self._forks)

    def evidence(self, text: str, answers: np.ndarray) -> dict[str, list[Span]]:
        """Found by reading each sentence alone, for only those questions that need it."""
        sentences, scheme = split_sentences(text), self._scheme
        needed = list(map(Question.calls_for_evidence, scheme.questions, answers, strict=True))
        alone = np.zeros((len(sentences), scheme.places[-1].stop))
        if any(needed) and len(sentences) > 1:
            needed[mind.WELLBEING] |= scheme.is_mind
            forks = [fork for fork in self._forks if needed[fork.question]]
            alone = np.array([self._outputs(sentence.words, forks) for sentence in sentences])
        return evidence_for(scheme, answers, sentences, alone)

    def _prepare(self) -> tuple[int, int]:
        self._forks: list[_Fork] = []
        for number, question in enumerate(self._scheme.questions):
            end = "}" if number == len(self._scheme.questions) - 1 else ","  # so that 1 is not the start of 10
            written = (f"{{{self._chat.defused(member(question, value))}{end}" for value in _candidates(question))
            spellings = [self._chat.markup(self._after_post + answer) for answer in written]
            if len(set(map(tuple, spellings))) < len(spellings):
                raise DepRiskError(f'This model cannot tell the options of "{question.title}" apart. Reword them.')
            self._forks += _forks(number, dict(enumerate(spellings)))
        self._lead = _common_start([fork.tokens[:-1] for fork in self._forks])
        own_tokens = sorted(len(fork.tokens) - len(self._lead) for fork in self._forks)[-MOST_BRANCHES:]
        return len(self._lead) + sum(own_tokens), len(own_tokens)

    def _rate(self, text: str) -> Rating | None:
        if not np.isfinite(outputs := self._outputs(text, self._forks)).all():
            return None
        answers, probabilities = self._scheme.settle(outputs)
        # Summaries quote the evidence of self-states, so that is not left until someone asks.
        return Rating(answers, probabilities, self.evidence(text, answers) if self._scheme.is_mind else {})

    def _outputs(self, text: str, forks: Sequence[_Fork]) -> np.ndarray:
        parts = list(self._parts(text))
        scores = self._calibration.applied(np.array([self._scores(part, forks) for part in parts]))
        return self._pooled(outputs_from(self._scheme, scores), list(map(len, parts)))

    def _logits(self, post: list[int], forks: Sequence[_Fork]) -> list[np.ndarray]:
        """After each fork."""
        branches = [fork.tokens[len(self._lead) :] for fork in forks]
        if not self._fast:
            return [self._model.plain_logits([*post, *self._lead, *branch]) for branch in branches]
        groups = (branches[start : start + MOST_BRANCHES] for start in range(0, len(branches), MOST_BRANCHES))
        return [logits for group in groups for logits in self._model.branch_logits([*post, *self._lead], group)]

    def _scores(self, post: list[int], forks: Sequence[_Fork]) -> np.ndarray:
        log_chances = [np.zeros(len(_candidates(question))) for question in self._scheme.questions]
        for fork, logits in zip(forks, self._logits(post, forks), strict=True):
            chosen = logits[list(fork.ways)].astype(float)
            for answers, log_chance in zip(fork.ways.values(), chosen - np.logaddexp.reduce(chosen), strict=True):
                log_chances[fork.question][answers] += log_chance
        return np.concatenate(list(map(_as_scores, self._scheme.questions, log_chances, strict=True)))


def _candidates(question: Question) -> list[int]:
    values = question.values
    if question.kind == Kind.NUMERIC and len(values) > MOST_NUMBERS:
        return np.linspace(values[0], values[-1], MOST_NUMBERS).round().astype(int).tolist()
    return list(values)


def _as_scores(question: Question, log_chances: np.ndarray) -> np.ndarray:
    if question.kind == Kind.NUMERIC:
        return np.array([softmax(log_chances) @ _candidates(question)])
    return log_chances if question.options else np.diff(log_chances)


def _forks(question: int, spellings: dict[int, list[int]]) -> Iterator[_Fork]:
    if len(spellings) > 1:
        shared = _common_start(list(spellings.values()))
        ways = defaultdict(list)
        for answer, tokens in spellings.items():
            ways[tokens[len(shared)]].append(answer)
        yield _Fork(question, shared, ways)
        for answers in ways.values():
            yield from _forks(question, {answer: spellings[answer] for answer in answers})


def _common_start(sequences: list[list[int]]) -> list[int]:
    first, last = min(sequences), max(sequences)
    return first[: next((n for n, (a, b) in enumerate(zip(first, last, strict=False)) if a != b), len(first))]
