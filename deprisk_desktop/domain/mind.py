"""The MIND framework: two self-states, each a presence and at most one subelement of six elements, and well-being."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from deprisk_desktop.domain.schemes import Scheme

SCHEME = "mind"
STATES = ("adaptive", "maladaptive")
ADAPTIVE, MALADAPTIVE = 0, 1
ELEMENTS = {
    "A": "Affect", "B-O": "Behaviour to others", "B-S": "Behaviour to self",
    "C-O": "View of others", "C-S": "View of self", "D": "Desire",
}  # fmt: skip
# Short names for the subelements, by state and element, in the order of their numbers.
_CODES = (
    "calm sad content energetic assertive proud loved | relating autonomous | selfcare | supported respected"
    " | accepting | wantclose wantfree wantable",
    "anxious depressed manic apathetic hostile ashamed lonely | fleeing controlling | selfharm | detached blocked"
    " | selfcritical | neverclose neverfree neverable",
)

# The places of a rating's answers.
QUESTIONS = ("wellbeing", *(f"{s}_presence" for s in STATES), *(f"{s}_{e}" for s in STATES for e in ELEMENTS))
WELLBEING, PRESENCES, ELEMENT_ANSWERS = 0, slice(1, 3), slice(3, None)
ABSENT = 1  # as a presence
CRISIS = 3  # well-being at or below this

# Moments of change. A post's value for each is 0, a direction, or NaN where that cannot be told.
CHANGES = ("switch", "escalation")
SWITCH, ESCALATION = 0, 1
WORSE, BETTER, UNDIRECTED = -1, 1, 2
DIRECTIONS = {WORSE: "deterioration", BETTER: "improvement"}


class Subelement(NamedTuple):
    code: str
    state: int
    element: str
    value: int  # as an answer, in which 0 is none

    @property
    def question(self) -> int:
        return QUESTIONS.index(f"{STATES[self.state]}_{self.element}")

    @property
    def number(self) -> int:
        """The framework's own: odd if adaptive, and even if maladaptive."""
        return 2 * self.value - 1 + self.state


# In the order of the scheme's labels.
SUBELEMENTS = tuple(
    Subelement(code, state, element, value)
    for state, groups in enumerate(_CODES)
    for element, group in zip(ELEMENTS, groups.split("|"), strict=True)
    for value, code in enumerate(group.split(), 1)
)
BY_CODE = {subelement.code: subelement for subelement in SUBELEMENTS}
_VALUES = (
    range(1, 11),
    *[range(1, 6)] * 2,
    *(range(len(group.split()) + 1) for groups in _CODES for group in groups.split("|")),
)


def is_mind(scheme: Scheme) -> bool:
    """Whatever its name and the wording of its definitions."""
    return scheme.names == QUESTIONS and all(
        question.values == values and question.optional == (values.start == 0)
        for question, values in zip(scheme.questions, _VALUES, strict=True)
    )


def by_state(answers: np.ndarray) -> np.ndarray:
    """The elements' answers, with the last axis made into two: state and element."""
    return answers[..., ELEMENT_ANSWERS].reshape(*answers.shape[:-1], len(STATES), len(ELEMENTS))


def shows_a_state(answers: np.ndarray) -> np.ndarray:
    return np.asarray((answers[:, PRESENCES] > ABSENT).any(axis=1) | (answers[:, ELEMENT_ANSWERS] > 0).any(axis=1))


def reconcile(answers: np.ndarray) -> None:
    """A model answers each question apart, but a state is present exactly if it has a subelement."""
    answers[..., PRESENCES] = np.where(by_state(answers).any(axis=-1), answers[..., PRESENCES].clip(ABSENT + 1), ABSENT)


def answers_of(wellbeing: float, presences: tuple[float, float], codes: list[str]) -> np.ndarray:
    """Of two codes for one element, the first counts."""
    answers = np.array([wellbeing, *presences, *[0] * (len(STATES) * len(ELEMENTS))], np.float32)
    for subelement in map(BY_CODE.__getitem__, reversed(codes)):
        answers[subelement.question] = subelement.value
    return answers
