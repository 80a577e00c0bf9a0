"""A study's participants: who holds which accounts, what they consented to, and their questionnaire scores."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError

STATISTICS = ("mean", "median", "peak")
WINDOW_DAYS = 14
# The highest score of well-known questionnaires, and the usual cut-off, by their names without punctuation.
INSTRUMENTS = {"phq9": (27, 10), "phq8": (24, 10), "phq2": (6, 3), "gad7": (21, 10), "cesd": (60, 16), "bdi2": (63, 20)}


@dataclass(frozen=True)
class Account:
    name: str  # as `account_key` leaves it
    study_id: str
    first_time: int | None = None  # of consent
    last_time: int | None = None
    attributes: dict[str, str] = field(default_factory=dict)

    def refusal(self, time: int | None) -> str | None:
        """Why a post of this time may not be kept."""
        if self.first_time is None and self.last_time is None:
            return None
        if time is None:
            return "undated, so it cannot be placed within the consent dates"
        return None if (self.first_time or 0) <= time <= (self.last_time or time) else "outside the consent dates"


class Assessment(NamedTuple):
    time: int
    instrument: str
    score: float


@dataclass(frozen=True)
class PersonRule:
    """What a person's severity is: this statistic of their rated posts, if they have so many."""

    statistic: str = "mean"
    min_posts: int = 1

    def __post_init__(self) -> None:
        if self.statistic not in STATISTICS or self.min_posts < 1:
            raise DepRiskError(f"A person's score is the {' or '.join(STATISTICS)} of at least 1 post. Choose again.")

    def scores(self, values: np.ndarray, owner: np.ndarray, owners: int, positive: bool) -> np.ndarray:
        """By owner; NaN for one with too few. The peak is the gravest value."""
        counts = np.bincount(owner, minlength=owners)
        if self.statistic == "mean" or not len(values):
            scores = np.bincount(owner, values, owners) / counts.clip(1)
        else:
            ordered, ends = values[np.lexsort((values, owner))].astype(float), counts.cumsum()
            places = (
                ((counts - 1) // 2, counts // 2) if self.statistic == "median" else (0 if positive else counts - 1,)
            )
            scores = np.mean([ordered[(ends - counts + place).clip(0, len(values) - 1)] for place in places], axis=0)
        return np.where(counts >= self.min_posts, scores, np.nan)

    def __str__(self) -> str:
        return f"the {self.statistic} of their rated posts" + f", if they have {self.min_posts} or more" * (
            self.min_posts > 1
        )


def account_key(name: str) -> str:
    """As people write an account in a roster: in any case, with its @ or u/, or as the file of its export."""
    return re.sub(
        r"^((https?://)?(\w+\.)?(reddit\.com/u(ser)?|x\.com|twitter\.com|bsky\.app/profile)/|/?u/|@)|(\.zip|/|/?\?.*)$",
        "",
        name.strip().casefold(),
    )


def instrument_facts(name: str) -> tuple[int, int] | None:
    """Of a total, however its column is headed; not of one item, or a change."""
    name = name.casefold()
    found = re.search(r"(phq|gad|bdi|ces)[\W_]?(\d|ii|d)(?![a-z\d])(?![\W_]*\d+$)", name.replace("total", " "))
    if not found or re.search(r"item|change|diff|delta|_q\d", name):
        return None
    return INSTRUMENTS.get(found[1] + found[2].replace("ii", "2"))
