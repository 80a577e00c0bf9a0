"""Means, shares and differences with 95% intervals that allow for one author's posts being alike.

The variance is the jackknife's, leaving out a cluster at a time. It stays honest where a few authors write most of the
posts, and with one post each it is the classical one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

Z = 1.959963984540054


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    n: int
    clusters: int


class Estimates(NamedTuple):
    """Arrays of one shape. What is undefined is NaN, as is an interval from a single cluster."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray
    n: np.ndarray
    clusters: np.ndarray

    def at(self, *place: int) -> Estimate:
        return Estimate(*(part[place].item() for part in self))

    @classmethod
    def stacked(cls, parts: Sequence[Estimates | Estimate], axis: int = 0) -> Estimates:
        return cls(*(np.stack(each, axis) for each in zip(*parts, strict=True)))


@dataclass(frozen=True)
class Difference:
    value: float
    low: float
    high: float
    p: float
    effect: float  # Hedges' g
    effect_low: float
    effect_high: float


class Clusters:
    """Rows in groups, and in clusters that may span groups."""

    def __init__(self, group: np.ndarray, groups: int, cluster: np.ndarray) -> None:
        self._group, self._groups, width = group, groups, int(cluster.max(initial=0)) + 1
        cells, self._cell = np.unique(group.astype(np.int64) * width + cluster, return_inverse=True)
        self._cell_group, self._cell_cluster = np.divmod(cells, width)
        self._sizes = np.bincount(self._cell, minlength=len(cells))

    def means(self, values: np.ndarray) -> Estimates:
        mean, n, clusters, variance, _ = self._moments(values)
        reach = t_quantile(clusters - 1) * np.sqrt(variance)
        return Estimates(mean, mean - reach, mean + reach, n, clusters)

    def shares(self, values: np.ndarray) -> Estimates:
        """Wilson's interval on the effective number of rows (Korn and Graubard), so that none has no width."""
        share, n, clusters, variance, _ = self._moments(values)
        with np.errstate(divide="ignore", invalid="ignore"):
            effective = np.where(variance > 1e-15, share * (1 - share) / variance, clusters)
            if values.dtype == bool or np.isin(values[~np.isnan(values)], (0, 1)).all():
                effective = np.minimum(effective, n)
            effective = effective * (t_quantile(n - 1) / t_quantile(clusters - 1)) ** 2
            centre, spread = share + Z**2 / (2 * effective), 1 + Z**2 / effective
            reach = Z * np.sqrt(share * (1 - share) / effective + (Z / effective) ** 2 / 4)
        return Estimates(
            share, ((centre - reach) / spread).clip(0, share), ((centre + reach) / spread).clip(share, 1), n, clusters
        )

    def differences(self, values: np.ndarray, pairs: list[tuple[int, int]]) -> list[Difference]:
        """The first group's mean less the second's. With one row a cluster, this is Welch's test."""
        mean, n, clusters, variance, influence = self._moments(values)
        squares = np.bincount(self._group, (values - mean[self._group]) ** 2, self._groups)
        edges, found = np.searchsorted(self._cell_group, np.arange(self._groups + 1)), []
        for a, b in pairs:
            first, second = (slice(edges[g], edges[g + 1]) for g in (a, b))
            _, here, there = np.intersect1d(self._cell_cluster[first], self._cell_cluster[second], True, True)
            with np.errstate(divide="ignore", invalid="ignore"):
                shared = influence[first][here] @ influence[second][there]  # authors who are in both
                error, value = np.sqrt(np.maximum(0, variance[a] + variance[b] - 2 * shared)), mean[a] - mean[b]
                error = error if error > 1e-12 else np.nan
                freedom = (variance[a] + variance[b]) ** 2 / (variance[[a, b]] ** 2 / (clusters[[a, b]] - 1)).sum()
                freedom = np.minimum(freedom, authors := clusters[a] + clusters[b] - len(here) - 1)
                scale = (1 - 3 / (4 * (n[a] + n[b]) - 9)) / (
                    np.sqrt(squares[[a, b]].sum() / (n[a] + n[b] - 2)) or np.nan
                )
                reach, effect = t_quantile(freedom) * error, value * scale
                wider = t_quantile(freedom) * np.sqrt((error * scale) ** 2 + effect**2 / (2 * authors))
                figures = (
                    value,
                    value - reach,
                    value + reach,
                    p_value(value / error, freedom),
                    effect,
                    effect - wider,
                    effect + wider,
                )
            found.append(Difference(*map(float, figures)))
        return found

    def _moments(self, values: np.ndarray) -> tuple[np.ndarray, ...]:
        """By group: the mean, the rows, the clusters and the mean's variance. Last, each cell's part in that."""
        sizes, group = self._sizes, self._cell_group
        if values.dtype != bool and (missing := np.isnan(values)).any():
            sizes, values = np.bincount(self._cell, ~missing).astype(int), np.nan_to_num(values)
        sums = np.bincount(self._cell, values, len(sizes))
        n, clusters = (np.bincount(group, each, self._groups) for each in (sizes, sizes > 0))
        with np.errstate(divide="ignore", invalid="ignore"):
            mean = np.bincount(group, sums, self._groups) / n
            influence = (sums - mean[group] * sizes) / (n[group] - sizes) * np.sqrt(1 - 1 / clusters)[group]
        variance = np.where(clusters > 1, np.bincount(group, influence**2, self._groups), np.nan)
        return mean, n.astype(int), clusters.astype(int), variance, influence


def t_quantile(freedom: np.ndarray | float) -> np.ndarray:
    from scipy.special import stdtrit

    return stdtrit(np.where(np.greater(freedom, 0), freedom, np.nan), 0.975)


def p_value(t: np.ndarray | float, freedom: np.ndarray | float) -> np.ndarray:
    from scipy.special import stdtr

    return 2 * stdtr(np.where(np.greater(freedom, 0), freedom, np.nan), -np.abs(t))


def holm(p: np.ndarray) -> np.ndarray:
    """Adjusted for the number of those that are defined."""
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * (np.isfinite(p).sum() - np.arange(len(p)))).clip(0, 1)
    return adjusted


def ranks(values: np.ndarray) -> np.ndarray:
    """From 1, with ties sharing their mean."""
    distinct = np.unique(values)
    places = np.searchsorted(distinct, values)
    counts = np.bincount(places)
    return (counts.cumsum() - (counts - 1) / 2)[places]
