"""How well raters agree, with a seeded bootstrap over posts.

Every statistic is a function of a few sums over the posts. Posts that were rated alike are one pattern, so a resample
is a weight for each pattern, and many resamples are one sparse product.
"""

import warnings
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

RESAMPLES = 1000
WEIGHTS = {"quadratic": 2, "linear": 1}
NUMBERS_AT_ONCE = 4_000_000


class Interval(NamedTuple):
    """NaN is undefined."""

    value: float
    low: float
    high: float

    def record(self) -> dict[str, float | None]:
        return {name: None if np.isnan(figure) else figure for name, figure in self._asdict().items()}


@dataclass(frozen=True)
class Agreement:
    posts: int  # with two ratings or more: the others are not counted
    exact_agreement: Interval  # all of a post's ratings are the same
    pairwise_agreement: Interval
    fleiss_kappa: Interval
    gwet_ac1: Interval
    krippendorff_alpha: Interval
    mean_cohen_kappa: Interval
    cohen_kappa: dict[tuple[int, int], Interval]
    shared: dict[tuple[int, int], int]  # posts that both rated
    with_the_rest: list[Interval]  # how often each gives the others' consensus
    alpha_without: list[float]
    counts: np.ndarray  # by rater and category


def agreement(
    ratings: np.ndarray, categories: int, ordered: bool, weights: str = "quadratic", resamples: int = RESAMPLES
) -> Agreement:
    """`ratings` are categories from 0, by post and rater, and -1 where there is none."""
    ratings = ratings[(ratings >= 0).sum(axis=1) > 1].astype(np.int16)
    patterns, pattern, frequency = _patterns(ratings)
    sums, rng = _Sums(patterns, categories, ordered, WEIGHTS[weights]), np.random.default_rng(0)
    posts, raters = ratings.shape

    def resample() -> np.ndarray:
        if 10 * len(patterns) < posts:
            return rng.multinomial(posts, frequency / posts)
        return np.bincount(pattern[rng.integers(posts, size=posts)], minlength=len(patterns))

    step = max(1, NUMBERS_AT_ONCE // max(*sums.matrix.shape))
    sizes = [min(step, resamples - start) for start in range(0, resamples * (posts > 1), step)]
    values = sums.statistics(frequency[:, None].astype(float))
    drawn = [sums.statistics(np.array([resample() for _ in range(size)], float).T.copy()) for size in sizes]
    found = intervals(values[:, 0], np.hstack([values[:, :0], *drawn]))
    rated, rest = (ratings >= 0).astype(np.float64), 6 + len(sums.pairs)
    return Agreement(
        posts, found[0], found[1], found[2], found[3], found[4], found[5],
        dict(zip(sums.pairs, found[6:rest], strict=True)),
        {(a, b): int(rated[:, a] @ rated[:, b]) for a, b in sums.pairs},
        found[rest:],
        [sums.alpha_without(rater, frequency) for rater in range(raters)],
        np.array([np.bincount(column[column >= 0], minlength=categories) for column in ratings.T]),
    )  # fmt: skip


def intervals(values: np.ndarray, draws: np.ndarray) -> list[Interval]:
    """Percentile intervals from a row of draws for each value. One that is mostly undefined gives none."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        ends = np.nanpercentile(draws, [2.5, 97.5], axis=1) if draws.size else np.full((2, len(values)), np.nan)
    ends[:, np.isnan(values) | (2 * np.isnan(draws).sum(axis=1) > draws.shape[1])] = np.nan
    return [Interval(*row) for row in np.column_stack([values, *ends]).tolist()]


def _patterns(ratings: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    pattern = np.zeros(len(ratings), np.int64)
    for column in ratings.T:  # far quicker than finding unique rows
        pattern = np.unique(pattern * 2**16 + column + 1, return_inverse=True)[1]
    _, first, frequency = np.unique(pattern, return_index=True, return_counts=True)
    return ratings[first].astype(int), pattern, frequency


class _Sums:
    def __init__(self, patterns: np.ndarray, categories: int, ordered: bool, power: int) -> None:
        from scipy import sparse

        used = np.unique(np.append(patterns[patterns >= 0], 0))  # a wide scale has few values in use
        self._categories, self._ordered, self._size = categories, ordered, len(used)
        apart = np.abs(used[:, None] - used)
        self._distance = apart.astype(float) ** power if ordered else (apart > 0).astype(float)
        self._rated = rated = patterns >= 0
        places = np.searchsorted(used, patterns)
        self.pairs, raters = list(combinations(range(patterns.shape[1]), 2)), rated.sum(axis=1)
        counts = np.zeros((len(patterns), self._size), np.int16)
        for place, present in zip(places.T, rated.T, strict=True):
            counts[present, place[present]] += 1

        def cells(a: int, b: int) -> Any:
            both = np.flatnonzero(rated[:, a] & rated[:, b])
            where = places[both, a] * self._size + places[both, b], both
            return sparse.csr_array((np.ones(len(both)), where), (self._size**2, len(patterns)))

        self._tables = [cells(a, b) for a, b in self.pairs]
        alike = (counts * (counts - 1.0)).sum(axis=1) / (raters * (raters - 1))
        plain = [np.ones(len(patterns)), counts.max(axis=1) == raters, alike, *(counts / raters[:, None]).T]
        for place, present in zip(places.T, rated.T, strict=True):
            consensus = self._consensus(counts - (place[:, None] == np.arange(self._size)) * present[:, None])
            plain += [present & (consensus == place), present & (consensus >= 0)]
        parts = sparse.csr_array(np.array(plain, float)), sum(self._tables) * (1 / (raters - 1)), *self._tables
        self.matrix, self._plain = sparse.vstack(parts, "csr"), len(plain)

    def statistics(self, weights: np.ndarray) -> np.ndarray:
        """By statistic, for each column of weights."""
        sums, size = self.matrix @ weights, self._size
        coincident, tables = np.split(sums[self._plain :].reshape(len(self.pairs) + 1, size, size, -1), [1])
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            (exact, alike), shares = sums[1:3] / sums[0], sums[3 : 3 + size] / sums[0]
            chance = (shares**2).sum(axis=0)
            gwet = (1 - chance) / (self._categories - 1)
            fleiss = np.where(chance < 1 - 1e-12, (alike - chance) / (1 - chance), np.nan)
            expected = np.einsum("pir,ij,pjr->pr", tables.sum(axis=2), self._distance, tables.sum(axis=1))
            cohen = 1 - tables.sum(axis=(1, 2)) * np.einsum("pijr,ij->pr", tables, self._distance) / expected
            whole = exact, alike, fleiss, (alike - gwet) / (1 - gwet), self._alpha(coincident[0]), np.nanmean(cohen, 0)
            return np.vstack([*whole, cohen, sums[3 + size : self._plain : 2] / sums[4 + size : self._plain : 2]])

    def alpha_without(self, rater: int, frequency: np.ndarray) -> float:
        weights = frequency / (self._rated.sum(axis=1) - self._rated[:, rater] - 1).clip(1)
        kept = [table @ weights for table, pair in zip(self._tables, self.pairs, strict=True) if rater not in pair]
        with np.errstate(all="ignore"):
            return float(self._alpha(sum(kept, np.zeros(self._size**2)).reshape(self._size, self._size, 1))[0])

    def _alpha(self, one_way: np.ndarray) -> np.ndarray:
        coincident = one_way + one_way.swapaxes(0, 1)
        totals = coincident.sum(axis=1)
        middles = totals.cumsum(axis=0) - totals / 2
        distance = (middles[:, None] - middles) ** 2 if self._ordered else self._distance[..., None]
        observed, expected = ((each * distance).sum(axis=(0, 1)) for each in (coincident, totals[:, None] * totals))
        return 1 - (totals.sum(axis=0) - 1) * observed / expected

    def _consensus(self, counts: np.ndarray) -> np.ndarray:
        """The commonest rating. In a tie it is the median, if there is an order and one median, and otherwise -1."""
        tied = (counts == counts.max(axis=1, keepdims=True)).sum(axis=1) > 1
        below, total = 2 * counts.cumsum(axis=1), counts.sum(axis=1, keepdims=True)
        low, high = (below >= total).argmax(axis=1), (below > total).argmax(axis=1)
        return np.where(tied, np.where(self._ordered & (low == high), low, -1), counts.argmax(axis=1))
