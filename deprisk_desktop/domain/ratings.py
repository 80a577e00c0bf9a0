"""A run is one rater's ratings of posts, under a recipe that never changes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from deprisk_desktop.domain.schemes import Scheme

# Why a post has no rating. The first three are stored; the others describe a post that a run has not touched.
NO_WORDS = "no words"
REMOVED = "removed or deleted"
NOT_ENGLISH = "not in English"
NOT_LABELLED = "not labelled yet"
NOT_ANNOTATED = "not annotated"

Span = tuple[int, int]  # offsets in code points


@dataclass(frozen=True)
class Rating:
    """Answers (1 or 0) in the order of the scheme's questions, or the reason that there are none."""

    answers: np.ndarray | None = None
    probabilities: np.ndarray | None = None
    evidence: dict[str, list[Span]] = field(default_factory=dict)  # for each yes, strongest first
    not_rated: str | None = None


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    scheme: Scheme
    recipe: dict[str, Any]

    @property
    def by_model(self) -> bool:
        return self.recipe["rater"] != "imported"

    @property
    def untouched(self) -> str:
        """What to say of a post for which this run holds nothing."""
        return NOT_LABELLED if self.by_model else NOT_ANNOTATED
