"""An evaluation's figures with intervals, from a seeded bootstrap over authors; and its confusion and calibration."""

import warnings
from typing import NamedTuple

import numpy as np

from deprisk_desktop.analysis.agreement import RESAMPLES, Interval, intervals
from deprisk_desktop.analysis.evaluation import auroc
from deprisk_desktop.domain.schemes import Scheme

MOST_CLUSTERS = 500  # more are pooled at random, which leaves them independent
RANKS = 128  # in which resamples count probabilities; the figure itself is exact
MEASURES = ("precision", "recall", "f1", "auroc")
MEANS = ("micro_precision", "micro_recall", "micro_f1", "macro_precision", "macro_recall", "macro_f1", "auroc")


class Scored(NamedTuple):
    """By post."""

    post: np.ndarray
    gold: np.ndarray
    answers: np.ndarray
    probabilities: np.ndarray
    cluster: np.ndarray
    weight: np.ndarray  # the posts that each stands for


class ScoreIntervals(NamedTuple):
    means: dict[str, Interval]
    labels: list[dict[str, Interval]]


def score_intervals(scheme: Scheme, scored: Scored) -> ScoreIntervals:
    rng, labels = np.random.default_rng(0), len(scheme.labels)
    names, cluster = np.unique(scored.cluster, return_inverse=True)
    cluster, size = rng.permutation(len(names))[cluster] % MOST_CLUSTERS, min(len(names), MOST_CLUSTERS)
    draws = rng.multinomial(size, np.full(size, 1 / size), RESAMPLES * (size > 1))
    weights = np.vstack([np.ones(size), draws])
    asked, truth, said = (
        scheme.asked(scored.gold + scored.answers),
        scheme.given(scored.gold),
        scheme.given(scored.answers),
    )
    counts, areas = np.zeros((3, labels, len(weights))), np.full((labels, len(weights)), np.nan)
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        for n in range(labels):
            own, weight, yes, given, chance = (
                each[asked[:, n]]
                for each in (cluster, scored.weight, truth[:, n], said[:, n], scored.probabilities[:, n])
            )
            counts[:, n] = [weights @ np.bincount(own, weight * each, size) for each in (yes & given, given, yes)]
            if (exact := auroc(yes, chance, weight)) is not None:
                cell = own * RANKS + np.searchsorted(np.quantile(chance, np.linspace(0, 1, RANKS + 1)[1:-1]), chance)
                high, low = (
                    weights @ np.bincount(cell, weight * side, size * RANKS).reshape(size, RANKS)
                    for side in (yes, ~yes)
                )
                area = (high * (low.cumsum(axis=1) - low / 2)).sum(axis=1) / (high.sum(axis=1) * low.sum(axis=1))
                areas[n] = (area - area[0] + exact).clip(0, 1)
        by_label = np.array([*_ratios(*counts), areas])
        means = np.array([*_ratios(*counts.sum(axis=1)), *np.nanmean(by_label, axis=1)])
    return ScoreIntervals(
        dict(zip(MEANS, intervals(means[:, 0], means[:, 1:]), strict=True)),
        [dict(zip(MEASURES, intervals(each[:, 0], each[:, 1:]), strict=True)) for each in by_label.swapaxes(0, 1)],
    )


def _ratios(hits: np.ndarray, said: np.ndarray, positives: np.ndarray) -> tuple[np.ndarray, ...]:
    return hits / said, hits / positives, 2 * hits / (said + positives)
