"""Where the head says yes. Every number here is settled on the open text alone."""

import itertools
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import corpus
import numpy as np
from scipy.optimize import bisect
from scipy.special import expit
from sklearn.metrics import f1_score

from deprisk_desktop.raters.head import Head
from deprisk_desktop.study.schemes import find_scheme

# Mean severity by community in Gulino and Petrucci (2026), figure 4: the scale on which their bands were used.
PUBLISHED_MEANS = {"depression": 6.97, "mentalhealth": 5.07, "anxiety": 2.56}
FEW_WORDS = (4, 6, 8, 12, 16, 24, 32)
STRICT_SHARES = (0.0, 0.5, 1.0)

Input = tuple[np.ndarray, int]  # a post's sentence vectors and its number of words
Communities = dict[str, list[Input]]


class Settings(NamedTuple):
    few_words: int
    strict_few_words: int
    strict_share: float  # of the shift


def community_inputs(public: Path, by_text: dict[str, Input]) -> Communities:
    rows = corpus.public_rows(public, "reddit-communities")
    return {name: [by_text[row["post"]] for row in rows if row["subreddit"] == name] for name in PUBLISHED_MEANS}


def answers(head: Head, inputs: list[Input]) -> np.ndarray:
    return np.array([head.score(*each).probabilities >= 0.5 for each in inputs])


def mean_severities(head: Head, communities: Communities) -> np.ndarray:
    return np.array([find_scheme().severity(answers(head, inputs)).mean() for inputs in communities.values()])


def calibrated(head: Head, settings: Settings, communities: Communities) -> tuple[Head, float]:
    """Shift the impressions by one constant, so that the open posts of those communities average what was published."""
    few_words = tuple(settings.strict_few_words if strict else settings.few_words for strict in head.strict)

    def shifted(shift: float) -> Head:
        weights = head.post_weights.copy()
        weights[-1, len(head.questions) : -2] += shift * np.where(head.strict, settings.strict_share, 1)
        return replace(head, few_words=few_words, post_weights=weights)

    published = sum(PUBLISHED_MEANS.values())
    shift = bisect(lambda shift: mean_severities(shifted(shift), communities).sum() - published, 0, 3, xtol=0.01)
    return shifted(shift), shift


def best_settings(
    trials: dict[int, Head], communities: Communities, posts: list[corpus.Post], inputs: list[Input]
) -> tuple[int, Settings]:
    """The trial head and settings with the best macro F1 against the posts' own labels, on the published scale.

    Suicide intent is judged by its grades alone: it should be flagged only where a careful reader finds it.
    """
    impressions, graded = corpus.impressions(), np.array([post.chances > 0.5 for post in posts])
    impressed = np.array([impressions.get(post.key, np.zeros(len(corpus.EMOTIONS))) for post in posts])

    def score(candidate: tuple[int, Settings]) -> float:
        head, shift = calibrated(trials[candidate[0]], candidate[1], communities)
        truth = graded | ((impressed >= expit(-shift)) & ~np.array(head.strict))
        return f1_score(truth, answers(head, inputs), average="macro")

    # The strict question's settings barely touch the others, so the two are chosen one after the other.
    weight, chosen = max(((w, Settings(few, few, 0)) for w, few in itertools.product(trials, FEW_WORDS)), key=score)
    strict = itertools.product(FEW_WORDS, STRICT_SHARES)
    return max(((weight, Settings(chosen.few_words, few, share)) for few, share in strict), key=score)
