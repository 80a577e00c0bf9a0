"""Samples of posts, and what a person says of each when coding it."""

from dataclasses import dataclass

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError

# Why a sample was drawn. The last two are chosen by a model, and so say nothing of the rest.
RANDOM, AGREEMENT, TEACH, RISK = "random", "agreement", "teach", "risk"
PURPOSES = {RANDOM: "A random sample", TEACH: "Posts that would teach most", RISK: "The highest-risk posts"}
CHOSEN = (TEACH, RISK)
BAND = "band"  # as strata: the bands of a model's run
LONGEST_NOTE = 5000


@dataclass(frozen=True)
class SampleOrder:
    size: int = 200
    coders: tuple[str, ...] = ()
    purpose: str = RANDOM
    overlap: float = 0.25  # the share of the posts that every coder gets
    strata: str | None = None
    seed: int = 0
    name: str | None = None

    def __post_init__(self) -> None:
        if self.size < 1 or not 0 <= self.overlap <= 1 or self.seed < 0:
            raise DepRiskError("A sample has at least 1 post, and an overlap from 0 to 100%. Choose again.")
        if self.strata and self.purpose in CHOSEN:
            raise DepRiskError("Only a random sample has strata. Leave them out.")


@dataclass(frozen=True)
class Sample:
    id: int
    name: str
    purpose: str
    design: dict[str, object]  # its seed, strata and filter, for the methods


@dataclass(frozen=True)
class Code:
    """With no answers, the coder could not code it."""

    answers: np.ndarray | None
    note: str = ""
    flagged: bool = False


@dataclass(frozen=True)
class Card:
    """One thing to code."""

    text: str
    beside: str = ""  # what it is to be read with
    key: np.ndarray | None = None  # the right answers, in practice; NaN where there is none


def checked_name(name: str, of: str) -> str:
    if not (name := name.strip()) or not name.isprintable() or len(name) > 80:
        raise DepRiskError(f"{of} needs a name of up to 80 characters, on one line. Choose another.")
    return name
