"""A scheme is a codebook as data: questions with their definitions and, optionally, weights and bands."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from deprisk_desktop.domain import mind

_YES_NO = {"yes": 1, "y": 1, "true": 1, "1": 1, "no": 0, "n": 0, "false": 0, "0": 0}


class Kind(StrEnum):
    YES_NO = "yes_no"
    ONE_OF = "one_of"
    ORDINAL = "ordinal"
    NUMERIC = "numeric"


@dataclass(frozen=True)
class Option:
    name: str
    definition: str = ""
    code: int = 0  # exported in place of its name


@dataclass(frozen=True)
class Question:
    """Its answer is a whole number: 1 or 0, an option's place counted from 0, or the number itself."""

    name: str
    title: str
    definition: str = ""
    weight: int = 0
    flag: bool = False
    aliases: tuple[str, ...] = ()
    kind: Kind = Kind.YES_NO
    options: tuple[Option, ...] = ()
    minimum: int = 0
    maximum: int = 0
    optional: bool = False  # its first option means that none of the others applies
    positive: bool = False  # a higher answer is a better one

    @property
    def values(self) -> range:
        return range(self.minimum, self.maximum + 1) if self.kind == Kind.NUMERIC else range(len(self.options) or 2)

    @property
    def meaning(self) -> tuple[object, ...]:
        """All that a rater is told. Questions that mean the same are answered alike, however they are weighted."""
        return self.name, self.definition, self.kind, self.options, self.values

    def say(self, value: float) -> str:
        if self.kind == Kind.YES_NO:
            return "yes" if value else "no"
        return self.options[int(value)].name if self.options else str(int(value))

    def value_of(self, answer: str) -> int:
        """Raises KeyError for anything that is not an answer to this question."""
        spelled = _YES_NO if self.kind == Kind.YES_NO else {self.say(value).casefold(): value for value in self.values}
        spelled = {str(option.code): value for value, option in enumerate(self.options) if option.code} | spelled
        answer = " ".join(answer.casefold().split())
        return spelled[answer if answer in spelled else answer.removesuffix(".0")]

    def calls_for_evidence(self, answer: float) -> bool:
        """Words can show a yes or an option, but not an absence or a number."""
        return (self.kind == Kind.ONE_OF and not self.optional) or (self.kind != Kind.NUMERIC and answer > 0)

    def decide(self, outputs: np.ndarray) -> np.ndarray:
        """For all but yes/no: the nearest number, the likeliest option or, where options are in order, the median."""
        if self.kind == Kind.NUMERIC:
            return outputs[..., 0].round().clip(self.minimum, self.maximum)
        if self.kind == Kind.ONE_OF:
            return outputs.argmax(axis=-1)
        return (outputs[..., :0:-1].cumsum(axis=-1) >= 0.5 - 1e-6).sum(axis=-1)


class Label(NamedTuple):
    """An answer that has a probability of its own: a yes, or one option."""

    question: int
    value: int
    name: str
    title: str


@dataclass(frozen=True)
class Band:
    name: str
    start: int


@dataclass(frozen=True)
class Scheme:
    name: str
    title: str
    questions: tuple[Question, ...]
    bands: tuple[Band, ...] = ()

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Scheme:
        """For what `to_dict` gave. `scheme_form` reads what people write."""

        def question(fields: dict[str, Any]) -> Question:
            options = tuple(Option(**option) for option in fields.get("options", ()))
            kind = Kind(fields.get("kind", Kind.YES_NO))
            return replace(Question(**fields), aliases=tuple(fields["aliases"]), kind=kind, options=options)

        bands = tuple(Band(**band) for band in data["bands"])
        return cls(data["name"], data["title"], tuple(map(question, data["questions"])), bands)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def without_definitions(self) -> Scheme:
        questions = (
            replace(question, definition="", options=tuple(replace(o, definition="") for o in question.options))
            for question in self.questions
        )
        return replace(self, questions=tuple(questions))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(question.name for question in self.questions)

    @cached_property
    def labels(self) -> tuple[Label, ...]:
        """In the order in which a rating holds its probabilities."""
        labels = []
        for number, question in enumerate(self.questions):
            if question.kind == Kind.YES_NO:
                labels.append(Label(number, 1, question.name, question.title))
            slugs = [slug(option.name) for option in question.options]
            distinct = len(set(slugs) - {""}) == len(slugs)  # unlike "<6" and ">6"
            for value, option in list(enumerate(question.options))[question.optional :]:
                name = f"{question.name}_{slugs[value] if distinct else f'option_{value + 1}'}"
                title = f"{question.title}: {option.name}"
                if self.is_mind:
                    title = f"{option.name.capitalize()} ({question.name.partition('_')[2]} {option.code})"
                labels.append(Label(number, value, name, title))
        return tuple(labels)

    @cached_property
    def places(self) -> tuple[slice, ...]:
        """Each question's part of a model's outputs: the chance of yes, a chance for each option, or the number."""
        ends = list(accumulate(len(question.options) or 1 for question in self.questions))
        return tuple(map(slice, [0, *ends[:-1]], ends, strict=True))

    @cached_property
    def _label_outputs(self) -> list[int]:
        return [self.places[q].start + value * bool(self.questions[q].options) for q, value, _, _ in self.labels]

    @property
    def weighted(self) -> bool:
        return any(question.weight for question in self.questions)

    @cached_property
    def is_mind(self) -> bool:
        return mind.is_mind(self)

    @property
    def label_noun(self) -> str:
        return "subelement" if self.is_mind else "emotion" if self.name == "emotions" else "label"

    @property
    def flag_title(self) -> str:
        return " or ".join(question.title for question in self.questions if question.flag)

    def asks_the_same_as(self, other: Scheme) -> bool:
        """Whether their answers can be compared, even if the wording of a definition has changed."""
        first, second = ([q.meaning for q in scheme.without_definitions().questions] for scheme in (self, other))
        return first == second

    def severity(self, answers: np.ndarray) -> np.ndarray:
        """The weighted sum along the last axis; NaN where any answer is missing."""
        return np.einsum("...q,q", answers, np.array([question.weight for question in self.questions], np.float32))

    def flagged(self, answers: np.ndarray) -> np.ndarray:
        """Whether a question that no band may hide was answered yes."""
        return np.any(answers[..., [question.flag for question in self.questions]] == 1, axis=-1)

    def given(self, answers: np.ndarray) -> np.ndarray:
        """Whether each label is among the answers, along the last axis."""
        return answers[..., [label.question for label in self.labels]] == [label.value for label in self.labels]

    def asked(self, answers: np.ndarray) -> np.ndarray:
        """Whether each label's question has an answer. Coders may leave some out."""
        return ~np.isnan(answers[..., [label.question for label in self.labels]])

    def settle(self, outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A model's answers and probabilities, from its outputs along the last axis."""
        outputs = outputs.round(4)  # as exported, so that an answer always agrees with its figure
        answers = (outputs[..., [place.start for place in self.places]] >= 0.5).astype(np.float32)
        for number, (question, place) in enumerate(zip(self.questions, self.places, strict=True)):
            if question.kind != Kind.YES_NO:
                answers[..., number] = question.decide(outputs[..., place])
        if self.is_mind:
            mind.reconcile(answers)
        return answers, outputs[..., self._label_outputs].astype(np.float32)

    def answers_from(self, said: Mapping[str, str]) -> np.ndarray:
        """From answers by question. What is left out is a no or a none; raises KeyError for any other fault."""
        numbers = {_fold(name): n for n, q in enumerate(self.questions) for name in (q.title, q.name, *q.aliases)}
        values = {
            n: 0 for n, question in enumerate(self.questions) if question.kind == Kind.YES_NO or question.optional
        }
        for name, answer in said.items():
            question = self.questions[number := numbers[_fold(name)]]
            values[number] = 0 if question.optional and answer in ("", "NA") else question.value_of(answer)
        return np.array([values[number] for number in range(len(self.questions))], np.float32)


def slug(words: str) -> str:
    """As a name for a column."""
    return re.sub(r"[\W_]+", "_", words.casefold()).strip("_")


def _fold(name: str) -> str:
    return slug(name).replace("_", "")
