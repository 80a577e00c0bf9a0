"""A run is one rater's ratings of posts, under a recipe that never changes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from deprisk_desktop.domain.schemes import Kind, Scheme

# Why a post has no rating. These are stored:
NO_WORDS = "no words"
REMOVED = "removed or deleted"
NOT_ENGLISH = "not in English"
NO_ANSWER = "no usable answer"
CANNOT_CODE = "cannot code"
# and these describe a post that a run has not touched.
NOT_LABELLED = "not labelled yet"
NOT_ANNOTATED = "not annotated"
NOT_SELECTED = "not selected"
TIED = "a tied vote"
CAUSES = ("", NO_WORDS, REMOVED, NOT_ENGLISH, NO_ANSWER, CANNOT_CODE, NOT_ANNOTATED)  # stored by place: add at the end
UNTOUCHED = (NOT_LABELLED, NOT_ANNOTATED, NOT_SELECTED)

IMPORTED, PERSON, ENSEMBLE = "imported", "person", "ensemble"  # raters that are no model
UNFIT_MARK = "unfit model"
UNFIT_WARNING = "These labels come from an unfit model, which could not tell the probes apart. Do not report them."

Span = tuple[int, int]  # offsets in code points


@dataclass(frozen=True)
class Rating:
    """Answers in the order of the scheme's questions, NaN for any that a coder left out; or why there are none."""

    answers: np.ndarray | None = None
    probabilities: np.ndarray | None = None  # in the order of the scheme's labels
    evidence: dict[str, list[Span]] = field(default_factory=dict)  # by question, strongest first
    not_rated: str | None = None
    trials: np.ndarray | None = None  # answers by trial and question, where there were several

    def say(self, scheme: Scheme) -> str:
        """In a line: each yes, and every other kind of answer."""
        if self.answers is None:
            return f"not rated: {self.not_rated}"
        said = [
            question.title if question.kind == Kind.YES_NO else f"{question.title}: {question.say(answer)}"
            for question, answer in zip(scheme.questions, self.answers, strict=True)
            if not np.isnan(answer) and (answer or not (question.kind == Kind.YES_NO or question.optional))
        ]
        return ", ".join(said) or ("no to all" if len(scheme.questions) > 1 else "no")


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    scheme: Scheme
    recipe: dict[str, Any]

    @property
    def by_model(self) -> bool:
        return self.recipe.get("by_model", self.recipe["rater"] not in (IMPORTED, PERSON))

    @property
    def coded(self) -> bool:
        """Whether people coded it here, and so only posts that were drawn for them."""
        return self.recipe.get("coded", self.recipe["rater"] == PERSON)

    @property
    def members(self) -> list[int]:
        """The runs of which it is an ensemble."""
        return self.recipe.get("members", [])

    @property
    def untouched(self) -> str:
        """What to say of a selected post for which this run holds nothing."""
        return (NOT_SELECTED if self.members else NOT_LABELLED) if self.by_model else NOT_ANNOTATED

    @property
    def whole(self) -> bool:
        """Whether it is of every post, and not of a filter or a sample."""
        return "selection" not in self.recipe

    @property
    def holds_changes(self) -> bool:
        """Whether its moments of change were annotated or learned, and so are stored. Others' follow from the rule."""
        return "changes" in self.recipe

    @property
    def manner(self) -> dict[str, Any]:
        """The recipe, less which posts it is of."""
        return {key: value for key, value in self.recipe.items() if key != "selection"}

    @property
    def trials(self) -> int:
        return self.recipe.get("trials", 1)

    @property
    def examples(self) -> list[int]:
        """The posts that its prompt shows with their answers."""
        return [example["post"] for example in self.recipe.get("examples", ())]

    @property
    def unfit(self) -> bool:
        """Its model, or the one that taught it, could not tell the probes apart."""
        return self.recipe.get("unfit", False)

    @property
    def title(self) -> str:
        """Its name, with the mark that goes wherever its figures do."""
        return f"{self.name} ({UNFIT_MARK})" if self.unfit else self.name
