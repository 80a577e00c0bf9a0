"""How well one set of answers matches another."""

from dataclasses import dataclass

import numpy as np

from deprisk_desktop.domain.schemes import Kind, Scheme


@dataclass(frozen=True)
class LabelScores:
    """None is undefined: for precision no yes was given, for AUROC the gold labels are all alike."""

    positives: int
    given: int
    precision: float | None
    recall: float | None
    f1: float | None
    auroc: float | None
    floor_f1: float | None


@dataclass(frozen=True)
class ScaleScores:
    """Of an ordinal or numeric question, in its own steps."""

    mean_error: float
    floor_error: float  # of always giving gold's median
    correlation: float | None


@dataclass(frozen=True)
class Evaluation:
    n: int
    micro_f1: float | None
    macro_f1: float | None
    auroc: float | None
    all_yes_micro_f1: float | None  # the floor: yes to everything, and the commonest of any options
    all_yes_macro_f1: float | None
    labels: dict[str, LabelScores]
    scales: dict[str, ScaleScores]


def evaluate(
    scheme: Scheme, gold: np.ndarray, answers: np.ndarray, probabilities: np.ndarray, weights: np.ndarray | None = None
) -> Evaluation:
    """Each option is a label, like each yes. Means over labels leave out those for which the measure is undefined.

    A question counts on the posts where both have answered it.
    """
    both, weights = ~np.isnan(gold + answers), np.ones(len(gold)) if weights is None else weights
    gold, answers = (np.where(both, each, np.nan) for each in (gold, answers))
    scales = {
        question.name: _scale_scores(gold[both[:, q], q], answers[both[:, q], q], weights[both[:, q]])
        for q, question in enumerate(scheme.questions)
        if question.kind in (Kind.ORDINAL, Kind.NUMERIC) and both[:, q].any()
    }
    commonest = [
        max(q.values[q.optional :], key=lambda value: weights @ (column == value)) if q.options else 1
        for q, column in zip(scheme.questions, gold.T, strict=True)
    ]
    asked = scheme.asked(gold)
    gold, answers, blind = (scheme.given(each) for each in (gold, answers, np.array(commonest)))
    hits, said, positives = weights @ (gold & answers), weights @ answers, weights @ gold
    floors = list(map(_ratio, 2 * positives * blind, weights @ asked * blind + positives, strict=True))
    labels = {
        label.name: LabelScores(
            positives=int(gold[:, q].sum()),
            given=int(answers[:, q].sum()),
            precision=_ratio(hits[q], said[q]),
            recall=_ratio(hits[q], positives[q]),
            f1=_ratio(2 * hits[q], said[q] + positives[q]),
            auroc=auroc(gold[asked[:, q], q], probabilities[asked[:, q], q], weights[asked[:, q]]),
            floor_f1=floors[q],
        )
        for q, label in enumerate(scheme.labels)
    }
    return Evaluation(
        n=len(gold),
        micro_f1=_ratio(2 * hits.sum(), said.sum() + positives.sum()),
        macro_f1=_mean([scores.f1 for scores in labels.values()]),
        auroc=_mean([scores.auroc for scores in labels.values()]),
        all_yes_micro_f1=_ratio(2 * positives @ blind, weights @ asked @ blind + positives.sum()),
        all_yes_macro_f1=_mean(floors),
        labels=labels,
        scales=scales,
    )


def auroc(truth: np.ndarray, scores: np.ndarray, weights: np.ndarray | float = 1) -> float | None:
    """The chance that a positive outranks a negative, a tie counting half."""
    if np.isnan(scores).any():
        return None
    level = np.unique(scores, return_inverse=True)[1]
    high, low = (np.bincount(level, weights * side) for side in (truth, ~truth))
    return _ratio(high @ (low.cumsum() - low / 2), high.sum() * low.sum())


def _scale_scores(gold: np.ndarray, answers: np.ndarray, weights: np.ndarray) -> ScaleScores:
    correlation, median = None, np.quantile(gold, 0.5, weights=weights, method="inverted_cdf")
    if np.ptp(gold) and np.ptp(answers):
        spread = np.cov(gold, answers, aweights=weights)
        correlation = float(spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1]))
    error, floor = (float(np.average(np.abs(gold - guess), weights=weights)) for guess in (answers, median))
    return ScaleScores(error, floor, correlation)


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _mean(values: list[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return _ratio(sum(defined), len(defined))
