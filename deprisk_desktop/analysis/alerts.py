"""A replay under a policy: who is alerted and when, and how that compares with the truth."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from deprisk_desktop.analysis import detection
from deprisk_desktop.analysis.policies import SEQUENTIAL, Policy
from deprisk_desktop.analysis.replay import Scores


class Standing(NamedTuple):
    """By person shown, the highest risk first."""

    row: np.ndarray  # among the replay's people
    person: np.ndarray
    score: np.ndarray  # the latest; NaN with nothing readable
    place: np.ndarray  # of the alert among the scores, or -1
    round: np.ndarray  # 0 for no alert
    time: np.ndarray
    new: np.ndarray  # the alert rests on the latest import


@dataclass(frozen=True, eq=False)
class Replay:
    scores: Scores
    scorer: str  # in words
    unfit: bool
    truth: np.ndarray  # by person: 1, 0 or NaN
    strangers: int  # subjects of the truth who have no posts
    newest: float  # the first post of the latest import, unless that is the only one
    shown: np.ndarray  # by person

    @property
    def judged(self) -> np.ndarray:
        return self.shown & ~np.isnan(self.truth)

    def ranked_by(self, policy: Policy) -> np.ndarray:
        """Log odds keep apart the people whose chances all round to 1."""
        scores = self.scores
        return scores.evidence if policy.name == SEQUENTIAL or not scores.of_each_round else scores.score

    def standing(self, policy: Policy) -> Standing:
        scores, rounds = self.scores, self.scores.rounds
        rows = np.argsort(-scores.latest(self.ranked_by(policy)), kind="stable")
        rows = rows[self.shown[rows]]
        places = scores.alert_places(policy)
        at = np.append(scores.at, -1)[places]
        recent = np.flatnonzero(rounds.posts.post >= self.newest)
        new = np.bincount(rounds.row[recent], recent <= at[rounds.row[recent]], len(at)) > 0
        alert_round, time = np.append(rounds.round, 0)[at], np.append(rounds.posts.time, np.nan)[at]
        return Standing(
            rows, *(each[rows] for each in (rounds.people, scores.latest(scores.score), places, alert_round, time, new))
        )

    def measures(self, policy: Policy) -> dict[str, float]:
        """With no truth, only how many are alerted and how soon."""
        rounds, judged = self.scores.alert_rounds(policy), self.judged
        alerted = rounds[self.shown & (rounds > 0)]
        found = {"alerted": float(len(alerted)), "median_round": float(np.median(alerted)) if len(alerted) else np.nan}
        return found | (detection.measures(rounds[judged], self.truth[judged] > 0) if judged.any() else {})

    def rankings(self, policy: Policy) -> dict[int, dict[str, float]]:
        values, judged = self.ranked_by(policy), self.judged
        after = detection.RANKED_AFTER if judged.any() else ()
        return {n: detection.ranking(self.scores.latest(values, n)[judged], self.truth[judged] > 0) for n in after}
