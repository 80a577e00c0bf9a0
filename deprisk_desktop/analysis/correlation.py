"""Correlations, with intervals and p-values that allow for clusters."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from deprisk_desktop.analysis.estimates import Z, p_value, ranks, t_quantile


class Correlation(NamedTuple):
    value: float
    low: float
    high: float
    p: float
    n: int


def pearson(x: np.ndarray, y: np.ndarray, lost: int = 0) -> Correlation:
    """Of independent rows, with Fisher's interval. `lost` counts further means that were taken out of them."""
    freedom = len(x) - 2 - lost
    if freedom < 1 or min(np.ptp(x), np.ptp(y)) < 1e-12:
        return Correlation(np.nan, np.nan, np.nan, np.nan, len(x))
    r = float(np.corrcoef(x, y)[0, 1])
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = np.tanh(np.arctanh(r) + np.array([-Z, Z]) / (np.sqrt(freedom - 1) or np.nan))
        return Correlation(
            r, float(low), float(high), float(p_value(r * np.sqrt(np.divide(freedom, 1 - r * r)), freedom)), len(x)
        )


def spearman_matrix(columns: np.ndarray, cluster: np.ndarray) -> dict[tuple[int, int], tuple[Correlation, float]]:
    """For each pair of columns: the correlation, clustered; and the p-value that takes every row as independent."""
    n, found = len(cluster), {}
    clusters = int(np.count_nonzero(np.bincount(cluster)))
    with np.errstate(divide="ignore", invalid="ignore"):
        standard = [(each - each.mean()) / (each.std() or np.nan) for each in map(ranks, columns.T)] if n else []
        squares = [np.bincount(cluster, each * each) for each in standard]
        for a, b in combinations(range(len(standard)), 2):
            products = np.bincount(cluster, standard[a] * standard[b])
            r = np.clip(products.sum() / n, -1, 1)
            influence = (products - r / 2 * (squares[a] + squares[b])) / n
            # Fisher's variance for that many rows is the least: a rare label's own estimate can be far too small.
            error = np.maximum(
                np.sqrt(influence @ influence * np.divide(clusters, clusters - 1)) / (1 - r * r), 1 / np.sqrt(n - 3)
            )
            low, high = np.tanh(np.arctanh(r) + np.array([-1, 1]) * t_quantile(clusters - 1) * error)
            plain = p_value(r * np.sqrt((n - 2) / (1 - r * r)), n - 2)
            p = p_value(np.arctanh(r) / error, clusters - 1)
            found[a, b] = Correlation(float(r), float(low), float(high), float(p), n), float(plain)
    return found
