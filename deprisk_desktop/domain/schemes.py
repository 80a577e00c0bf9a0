"""A scheme is a codebook as data: yes/no questions, their weights, and the bands of their weighted sum."""

import re
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    definition: str
    weight: int
    flag: bool = False
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class Band:
    name: str
    start: int


@dataclass(frozen=True)
class Scheme:
    name: str
    title: str
    questions: tuple[Question, ...]
    bands: tuple[Band, ...]

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Scheme":
        questions = tuple(Question(**q | {"aliases": tuple(q.get("aliases", ()))}) for q in data["questions"])
        return cls(data["name"], data["title"], questions, tuple(Band(**band) for band in data["bands"]))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(question.name for question in self.questions)

    @property
    def highest_severity(self) -> int:
        return sum(question.weight for question in self.questions)

    @property
    def flag_title(self) -> str:
        return " or ".join(question.title for question in self.questions if question.flag)

    def severity(self, answers: np.ndarray) -> np.ndarray:
        """The weighted sum along the last axis; NaN where any answer is missing."""
        return (answers * np.array([question.weight for question in self.questions], np.float32)).sum(axis=-1)

    def band_numbers(self, severity: np.ndarray) -> np.ndarray:
        """Indexes into `bands`; -1 where the severity is missing."""
        numbers = np.searchsorted([band.start for band in self.bands], severity, side="right") - 1
        return np.where(np.isnan(severity), -1, numbers)

    def band_range(self, number: int) -> str:
        last = self.bands[number + 1].start - 1 if number + 1 < len(self.bands) else self.highest_severity
        return f"{self.bands[number].start}–{last}"

    def flagged(self, answers: np.ndarray) -> np.ndarray:
        """Whether a question that no band may hide was answered yes."""
        return np.any(answers[..., [question.flag for question in self.questions]] == 1, axis=-1)

    def answers_from(self, yes_questions: list[str]) -> np.ndarray:
        """Raises KeyError for a name that is not one of the questions."""
        numbers = {_fold(name): n for n, q in enumerate(self.questions) for name in (q.name, *q.aliases)}
        answers = np.zeros(len(self.questions), np.float32)
        answers[[numbers[_fold(name)] for name in yes_questions]] = 1
        return answers


def _fold(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
