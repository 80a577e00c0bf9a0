"""How well one set of yes/no answers matches another."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class LabelScores:
    """None is undefined: for precision no yes was given, for AUROC the gold labels are all alike."""

    positives: int
    precision: float | None
    recall: float | None
    f1: float | None
    auroc: float | None


@dataclass(frozen=True)
class Evaluation:
    n: int
    micro_f1: float | None
    macro_f1: float | None
    auroc: float | None
    all_yes_micro_f1: float | None  # the floor: what answering yes to everything scores
    all_yes_macro_f1: float | None
    labels: dict[str, LabelScores]


def evaluate(names: tuple[str, ...], gold: np.ndarray, answers: np.ndarray, probabilities: np.ndarray) -> Evaluation:
    """Each array is posts by labels. Means over labels leave out those for which the measure is undefined."""
    gold, answers = gold == 1, answers == 1
    hits, said, positives = (gold & answers).sum(axis=0), answers.sum(axis=0), gold.sum(axis=0)
    labels = {
        name: LabelScores(
            positives=int(positives[q]),
            precision=_ratio(hits[q], said[q]),
            recall=_ratio(hits[q], positives[q]),
            f1=_ratio(2 * hits[q], said[q] + positives[q]),
            auroc=auroc(gold[:, q], probabilities[:, q]),
        )
        for q, name in enumerate(names)
    }
    return Evaluation(
        n=len(gold),
        micro_f1=_ratio(2 * hits.sum(), said.sum() + positives.sum()),
        macro_f1=_mean([scores.f1 for scores in labels.values()]),
        auroc=_mean([scores.auroc for scores in labels.values()]),
        all_yes_micro_f1=_ratio(2 * positives.sum(), gold.size + positives.sum()),
        all_yes_macro_f1=_mean([_ratio(2 * count, len(gold) + count) for count in positives]),
        labels=labels,
    )


def auroc(truth: np.ndarray, scores: np.ndarray) -> float | None:
    """The chance that a positive outranks a negative, a tie counting half."""
    if np.isnan(scores).any():
        return None
    positive, negative = scores[truth], np.sort(scores[~truth])
    below, not_above = np.searchsorted(negative, positive, "left"), np.searchsorted(negative, positive, "right")
    return _ratio((below.sum() + not_above.sum()) / 2, len(positive) * len(negative))


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _mean(values: list[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return _ratio(sum(defined), len(defined))
