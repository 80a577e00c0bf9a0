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


def evaluate(scheme: Scheme, gold: np.ndarray, answers: np.ndarray, probabilities: np.ndarray) -> Evaluation:
    """Each option is a label, like each yes. Means over labels leave out those for which the measure is undefined.

    A question counts on the posts where both have answered it.
    """
    both = ~np.isnan(gold + answers)
    gold, answers = (np.where(both, each, np.nan) for each in (gold, answers))
    scales = {
        question.name: _scale_scores(gold[both[:, q], q], answers[both[:, q], q])
        for q, question in enumerate(scheme.questions)
        if question.kind in (Kind.ORDINAL, Kind.NUMERIC) and both[:, q].any()
    }
    commonest = [
        max(q.values[q.optional :], key=lambda value: np.sum(column == value)) if q.options else 1
        for q, column in zip(scheme.questions, gold.T, strict=True)
    ]
    asked = scheme.asked(gold)
    gold, answers, blind = (scheme.given(each) for each in (gold, answers, np.array(commonest)))
    hits, said, positives = (gold & answers).sum(axis=0), answers.sum(axis=0), gold.sum(axis=0)
    labels = {
        label.name: LabelScores(
            positives=int(positives[q]),
            given=int(said[q]),
            precision=_ratio(hits[q], said[q]),
            recall=_ratio(hits[q], positives[q]),
            f1=_ratio(2 * hits[q], said[q] + positives[q]),
            auroc=auroc(gold[asked[:, q], q], probabilities[asked[:, q], q]),
        )
        for q, label in enumerate(scheme.labels)
    }
    return Evaluation(
        n=len(gold),
        micro_f1=_ratio(2 * hits.sum(), said.sum() + positives.sum()),
        macro_f1=_mean([scores.f1 for scores in labels.values()]),
        auroc=_mean([scores.auroc for scores in labels.values()]),
        all_yes_micro_f1=_ratio(2 * positives @ blind, asked.sum(axis=0) @ blind + positives.sum()),
        all_yes_macro_f1=_mean(
            list(map(_ratio, 2 * positives * blind, asked.sum(axis=0) * blind + positives, strict=True))
        ),
        labels=labels,
        scales=scales,
    )


def auroc(truth: np.ndarray, scores: np.ndarray) -> float | None:
    """The chance that a positive outranks a negative, a tie counting half."""
    if np.isnan(scores).any():
        return None
    positive, negative = scores[truth], np.sort(scores[~truth])
    below, not_above = np.searchsorted(negative, positive, "left"), np.searchsorted(negative, positive, "right")
    return _ratio((below.sum() + not_above.sum()) / 2, len(positive) * len(negative))


def _scale_scores(gold: np.ndarray, answers: np.ndarray) -> ScaleScores:
    correlation = float(np.corrcoef(gold, answers)[0, 1]) if np.ptp(gold) and np.ptp(answers) else None
    return ScaleScores(float(np.abs(gold - answers).mean()), float(np.abs(gold - np.median(gold)).mean()), correlation)


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _mean(values: list[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return _ratio(sum(defined), len(defined))
