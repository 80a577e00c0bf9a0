"""Fit a post head to a run's answers: ridge regression, scaled to probabilities, with every setting cross-validated."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from deprisk_desktop.domain.schemes import Kind, Question, Scheme
from deprisk_desktop.raters.head import linear
from deprisk_desktop.raters.scaling import fit_scaling

FOLDS = 10
INNER_FOLDS = 5
NEVER = 5.0  # in logits: how far out of reach an answer is put that the teacher never gave
PENALTIES = np.logspace(1, 5, 9)
# The starter head's summary of the sentences helps on questions near its own, and is noise on others.
SUMMARY_EMPHASES = (1, 4)
VECTOR_WIDTH = 384  # the inputs end with the encoder's own vector, and all before it is that summary


def folds_by(groups: np.ndarray, count: int) -> np.ndarray:
    """A fold for each row, with each group whole in one fold and the folds of about equal size."""
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    shuffled = np.random.default_rng(0).permutation(len(sizes))
    folds, filled = np.empty(len(sizes), int), [0] * count
    for number in shuffled[np.argsort(-sizes[shuffled], kind="stable")].tolist():
        folds[number] = emptiest = filled.index(min(filled))
        filled[emptiest] += sizes[number]
    return folds[group]


def held_out_scores(
    fit: Callable[[np.ndarray], np.ndarray], vectors: np.ndarray, groups: np.ndarray, report: Callable[[int], None]
) -> np.ndarray:
    """Each row's scores from weights that `fit` made, given a mask of the rows, without any row of its group."""
    folds, parts = folds_by(groups, FOLDS), []
    for fold in np.unique(folds).tolist():
        report(fold)
        parts.append(linear(vectors[folds == fold], fit(folds != fold)))
    return np.concatenate(parts)[np.argsort(np.argsort(folds, kind="stable"))]


def fit_weights(
    scheme: Scheme, vectors: np.ndarray, answers: np.ndarray, groups: np.ndarray, match_rates: bool = False
) -> np.ndarray:
    """A yes starts where F1 is best or, with `match_rates`, where the head says yes as often as its teacher.

    A question is learned from the posts that have an answer to it.
    """
    weights = np.zeros((vectors.shape[1] + 1, scheme.places[-1].stop), np.float32)
    alike = defaultdict(list)
    for number, rows in enumerate(~np.isnan(answers.T)):
        alike[rows.tobytes()].append(number)
    for numbers in alike.values():
        if (rows := ~np.isnan(answers[:, numbers[0]])).any():
            part = replace(scheme, questions=tuple(scheme.questions[number] for number in numbers))
            outputs = [n for number in numbers for n in range(weights.shape[1])[scheme.places[number]]]
            weights[:, outputs] = _fit(part, vectors[rows], answers[rows][:, numbers], groups[rows], match_rates)
    return weights


def _fit(scheme: Scheme, vectors: np.ndarray, answers: np.ndarray, groups: np.ndarray, match_rates: bool) -> np.ndarray:
    targets = np.hstack([_targets(question, answers[:, n]) for n, question in enumerate(scheme.questions)])
    weights, held_out = _ridge(vectors, targets, folds_by(groups, INNER_FOLDS))
    for number, (question, place) in enumerate(zip(scheme.questions, scheme.places, strict=True)):
        if question.kind != Kind.NUMERIC:
            slope, bias = fit_scaling(held_out[:, place], answers[:, number], balanced=False)
            if question.kind == Kind.YES_NO:
                bias -= _threshold(slope * held_out[:, place.start] + bias, answers[:, number], match_rates)
            elif question.optional:  # "none" is nearly always the likeliest, so it is given as often as it was taught
                logits = slope * held_out[:, place] + bias
                bias[0] += _threshold(logits[:, 1:].max(axis=1) - logits[:, 0], answers[:, number] > 0, True)
            weights[:, place] *= slope
            weights[-1, place] += bias
    return weights


def _targets(question: Question, answers: np.ndarray) -> np.ndarray:
    if question.kind == Kind.ONE_OF:
        return answers[:, None] == question.values
    # One score, multiplied by each option's place, keeps the options in order (the adjacent-categories model).
    return answers[:, None] * (question.values if question.kind == Kind.ORDINAL else 1)


def _ridge(vectors: np.ndarray, targets: np.ndarray, folds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights with the best penalty and emphasis for each target, and the held-out predictions that chose them."""
    centre, scale, mean = vectors.mean(axis=0), vectors.std(axis=0) + 1e-6, targets.mean(axis=0)
    inputs, targets = (vectors - centre) / scale, (targets - mean).astype(np.float32)
    parts = [(rows, inputs[rows]) for rows in (folds == fold for fold in np.unique(folds))]
    products = [((part.T @ part).astype(float), part.T @ targets[rows]) for rows, part in parts]
    gram, moments = (np.sum(each, axis=0) for each in zip(*products, strict=True))

    def solve(gram: np.ndarray, moments: np.ndarray) -> np.ndarray:
        """By setting, input and target. One decomposition serves every penalty."""
        solutions = []
        for emphasis in SUMMARY_EMPHASES:
            stretch = np.where(np.arange(len(gram)) < len(gram) - VECTOR_WIDTH, emphasis, 1)[:, None]
            values, axes = np.linalg.eigh(gram * stretch * stretch.T)
            turned = axes.T @ (moments * stretch)
            solutions += [stretch * (axes @ (turned / (values + penalty)[:, None])) for penalty in PENALTIES]
        return np.array(solutions, np.float32)

    predictions = np.empty((len(SUMMARY_EMPHASES) * len(PENALTIES), *targets.shape), np.float32)
    for (rows, part), (own_gram, own_moments) in zip(parts, products, strict=True):
        predictions[:, rows] = part @ solve(gram - own_gram, moments - own_moments)
    best, each = ((predictions - targets) ** 2).sum(axis=1).argmin(axis=0), np.arange(targets.shape[1])
    slopes = solve(gram, moments)[best, :, each].T / scale[:, None]
    return np.vstack([slopes, mean - centre @ slopes]), predictions[best, :, each].T + mean


def _threshold(logits: np.ndarray, truth: np.ndarray, match_rates: bool) -> float:
    """For calibrated chances, F1 is best from half of the best F1 (Lipton et al. 2014): steadier than its peak."""
    if not truth.any():
        return float(logits.max() + NEVER)
    if match_rates:
        return float(np.quantile(logits, 1 - truth.mean()))
    hits = truth[np.argsort(-logits)].cumsum()
    half = (hits / (np.arange(1, len(truth) + 1) + truth.sum())).max()
    return float(np.log(half / (1 - half)))
