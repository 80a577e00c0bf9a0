"""When to raise an alert: the early-detection paper's five rules, and a sequential test."""

from dataclasses import dataclass

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError

SEQUENTIAL = "sequential"
POLICIES = {
    SEQUENTIAL: "The evidence reaches what the accepted false-alert rate asks for",
    "tiered": "The mean score reaches 0.9 after one round, falling to 0.7 after five",
    "window-10": "The mean of the last five scores is over 0.7, from the tenth on",
    "window-5": "The mean of the last five scores is over 0.7, from the fifth on",
    "simple": "The score is over 0.5",
    "hybrid": "The score is over 0.9, or the mean of the last five is over 0.7",
}
FALSE_ALERTS = 0.02
TIERS = np.array([0.9, 0.85, 0.8, 0.75, 0.7])
WINDOW = 5


@dataclass(frozen=True)
class Policy:
    name: str = SEQUENTIAL
    false_alerts: float = FALSE_ALERTS  # the sequential test's one setting

    def __post_init__(self) -> None:
        if self.name not in POLICIES or not 0 < self.false_alerts < 1:
            raise DepRiskError(f"The policy is one of {', '.join(POLICIES)}, and the rate is between 0 and 100%.")

    @property
    def title(self) -> str:
        return f"{self.name}, {100 * self.false_alerts:g}%" if self.name == SEQUENTIAL else self.name


def preset_met(name: str, scores: np.ndarray) -> np.ndarray:
    """By person and round. No cell depends on one to its right."""
    sums, seen = scores.cumsum(axis=1), np.arange(1, scores.shape[1] + 1)
    if name == "simple":
        return scores > 0.5
    if name == "tiered":
        return sums / seen >= TIERS.take(seen - 1, mode="clip") - 1e-9
    sums[:, WINDOW:] -= sums[:, :-WINDOW].copy()
    high = sums / seen.clip(max=WINDOW) > 0.7 + 1e-9
    return high | (scores > 0.9) if name == "hybrid" else high & (seen >= int(name.removeprefix("window-")))
