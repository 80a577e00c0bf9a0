"""A model's rate, corrected by its errors on a random sample that people have coded (prediction-powered inference)."""

from typing import NamedTuple

import numpy as np

from deprisk_desktop.analysis.estimates import t_quantile

FEWEST_CODED = 10
# A small sample often shows no error where there are some, so the variance allows for this many more.
UNSEEN_ERRORS = 2


class Corrected(NamedTuple):
    model: float
    value: float
    low: float
    high: float
    posts: int
    coded: int
    more: float  # posts to code for the wanted width; NaN if no number would do


def corrected(said: np.ndarray, truth: np.ndarray, weight: np.ndarray, cluster: np.ndarray, width: float) -> Corrected:
    """By post: the model's 1 or 0; the coders' or NaN; the posts that a coded one stands for; its author, from 0."""
    coded = ~np.isnan(truth)
    posts, sampled, rate = len(said), int(coded.sum()), float(said.mean()) if len(said) else np.nan
    authors = len(np.unique(cluster[coded]))
    if sampled < FEWEST_CODED or authors < 2:
        return Corrected(rate, np.nan, np.nan, np.nan, posts, sampled, np.nan)
    share, errors = weight[coded] / weight[coded].sum(), truth[coded] - said[coded]
    bias, sizes = share @ errors, np.bincount(cluster)
    # Each author's part in the estimate, enlarged as leaving them out would.
    of_model = np.bincount(cluster, said - rate) / (posts - sizes)
    of_errors = np.bincount(cluster[coded], share * (errors - bias), len(sizes))
    of_errors /= 1 - np.bincount(cluster[coded], share, len(sizes))
    variance = ((of_model + of_errors) ** 2).sum() * (1 - 1 / authors) + UNSEEN_ERRORS * share.max() ** 2
    t, value = float(t_quantile(authors - 1)), rate + bias
    reach, fixed = t * np.sqrt(variance), min(of_model @ of_model, variance)
    room = (width / 2 / t) ** 2 - fixed
    needed = np.ceil(sampled * (variance - fixed) / room) if room > 0 else np.inf
    low, value, high = np.clip([value - reach, value, value + reach], 0, 1).tolist()
    return Corrected(rate, value, low, high, posts, sampled, max(0, needed - sampled) if needed <= posts else np.nan)


class Coded(NamedTuple):
    """A coded sample of some results."""

    source: str
    framed: np.ndarray  # by post: whether the sample speaks for it
    weight: np.ndarray  # by post: how many it stands for, or 0 if it is not of the sample
    answers: np.ndarray  # by coder, post of the sample, and question
