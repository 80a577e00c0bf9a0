"""Turn a model's raw scores into a scheme's outputs, and fit the slope and bias that make them probabilities."""

import numpy as np

from deprisk_desktop.domain.odds import sigmoid
from deprisk_desktop.domain.schemes import Kind, Scheme

NEWTON_STEPS = 30
LEAST_SLOPE = 0.01  # in standard deviations: scores that run the wrong way are flattened, never turned round
RIDGE = 0.01


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def outputs_from(scheme: Scheme, scores: np.ndarray) -> np.ndarray:
    """Logits become chances along the last axis, and a numeric question's number stays as it is."""
    outputs = sigmoid(scores)
    for question, place in zip(scheme.questions, scheme.places, strict=True):
        if question.kind != Kind.YES_NO:
            outputs[..., place] = softmax(scores[..., place]) if question.options else scores[..., place]
    return outputs


def fit_scaling(scores: np.ndarray, truth: np.ndarray, *, balanced: bool) -> tuple[float, np.ndarray]:
    """One question's slope and biases, by logistic regression with Platt's softened targets.

    `scores` has a column for each option, or one for yes. `balanced` counts each answer as equally common.
    """
    yes_no = scores.shape[1] == 1
    scores = np.pad(scores, ((0, 0), (1, 0))) if yes_no else scores - scores.mean(axis=1, keepdims=True)
    (posts, options), truth = scores.shape, truth.astype(int)
    centre = scores.mean(axis=0)
    spread = float((scores - centre).std()) or 1.0
    counts = np.bincount(truth, minlength=options)
    doubt = 1 / (counts[truth, None] + options)
    targets = np.where(np.eye(options, dtype=bool)[truth], 1 - (options - 1) * doubt, doubt)
    weights = posts / options / counts[truth] if balanced else np.ones(posts)

    standard = (scores - centre) / spread
    biases_only = np.broadcast_to(np.eye(options), (posts, options, options))
    slope, *biases = _newton(np.dstack([standard, biases_only]), 0, targets, weights)
    if slope < LEAST_SLOPE:
        slope, biases = LEAST_SLOPE, list(_newton(biases_only, LEAST_SLOPE * standard, targets, weights))
    bias = np.array(biases) - slope / spread * centre
    return float(slope / spread), bias[1:] - bias[0] if yes_no else bias


def _newton(design: np.ndarray, offset: np.ndarray | float, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Multinomial logistic regression. `design` is by post, option and coefficient."""

    def loss(trial: np.ndarray) -> float:
        logits = design @ trial + offset
        return weights @ (np.logaddexp.reduce(logits, 1) - (targets * logits).sum(1)) + RIDGE * trial @ trial / 2

    fitted = np.zeros(design.shape[2])
    for _ in range(NEWTON_STEPS):
        chances = softmax(design @ fitted + offset)
        apart = (design - np.einsum("no,noc->nc", chances, design)[:, None]).reshape(-1, len(fitted))
        gradient = (weights[:, None] * (chances - targets)).ravel() @ apart + RIDGE * fitted
        curvature = apart.T * (weights[:, None] * chances).ravel() @ apart + RIDGE * np.eye(len(fitted))
        step, before = np.linalg.solve(curvature, gradient), loss(fitted)
        while loss(fitted - step) > before + 1e-9:  # far from the optimum a whole step can overshoot
            step /= 2
        fitted -= step
        if np.abs(step).max() < 1e-6:
            break
    return fitted
