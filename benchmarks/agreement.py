"""Time agreement beside its peers in a loop: `python benchmarks/agreement.py`. It needs `pip install krippendorff`."""

import time

import krippendorff
import numpy as np
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from deprisk_desktop.analysis.agreement import RESAMPLES, agreement

POSTS, RATERS, PEER_RESAMPLES = 100_000, 5, 20


def peers(ratings: np.ndarray) -> tuple[float, float]:
    return fleiss_kappa(aggregate_raters(ratings)[0]), krippendorff.alpha(ratings.T, level_of_measurement="ordinal")


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for size in (3, 10):
        ratings = (
            (rng.integers(size, size=(POSTS, 1)) + rng.normal(0, size / 5, (POSTS, RATERS)))
            .round()
            .clip(0, size - 1)
            .astype(int)
        )
        started = time.perf_counter()
        found = agreement(ratings, size, ordered=True)
        ours, started = time.perf_counter() - started, time.perf_counter()
        for _ in range(PEER_RESAMPLES):
            peers(ratings[rng.integers(POSTS, size=POSTS)])
        theirs = (time.perf_counter() - started) * RESAMPLES / PEER_RESAMPLES
        apart = np.abs(np.subtract(peers(ratings), (found.fleiss_kappa.value, found.krippendorff_alpha.value))).max()
        print(
            f"{size} categories: ours {ours:.2f} s; peers {theirs:.0f} s (from {PEER_RESAMPLES} resamples); apart by "
            f"{apart:.0e}"
        )
