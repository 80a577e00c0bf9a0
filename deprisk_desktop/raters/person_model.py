"""A person-level model on a project's own truth: logistic regression on the running mean of their posts' vectors."""

import numpy as np

from deprisk_desktop.analysis.detection import lateness
from deprisk_desktop.domain.odds import sigmoid

LOOKS = np.array([1, 2, 4, 8, 15, 30, 50, 100, 200, 500, 1000])  # after how many writings a person is an example
SHRINKAGE = 5  # as if everyone began with this many average writings
AUGMENTATIONS = 3
PENALTY = 0.1
DEADLINE = 50


def examples(vectors: np.ndarray, positive: bool, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One person's sums of vectors, and of how many. A positive also gives some with their writings drawn afresh."""
    seen = np.unique(LOOKS.clip(max=len(vectors)))
    orders = [np.arange(seen[-1]), *rng.integers(len(vectors), size=(AUGMENTATIONS * positive, seen[-1]))]
    sums = [vectors[order].cumsum(axis=0, dtype=np.float32)[seen - 1] for order in orders]
    return np.concatenate(sums), np.tile(seen, len(orders))


class PersonModel:
    def __init__(self, sums: np.ndarray, seen: np.ndarray, person: np.ndarray, truth: np.ndarray) -> None:
        """By example. Each class weighs the same, as does each person in it. The loss is cross-entropy plus ERDE 50."""
        from scipy.optimize import minimize

        weight = 1 / np.bincount(person)[person]
        prevalence = weight @ truth / weight.sum()
        weight /= 2 * np.bincount(truth.astype(int), weight)[truth.astype(int)]
        self._centre = weight @ (sums / seen[:, None])
        means = (sums - seen[:, None] * self._centre) / (seen[:, None] + SHRINKAGE)
        scale = np.sqrt(weight @ means**2) + 1e-6
        inputs = np.column_stack([means / scale, np.ones(len(seen))])
        alerting = np.where(truth, lateness(seen, DEADLINE) - 1, prevalence)  # what an alert here costs over none

        def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
            p = sigmoid(logits := inputs @ w)
            value = weight @ (np.logaddexp(0, logits) - truth * logits + alerting * p) + PENALTY * w[:-1] @ w[:-1] / 2
            return value, (weight * (p - truth + alerting * p * (1 - p))) @ inputs + PENALTY * np.append(w[:-1], 0)

        found = minimize(loss, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 200}).x
        self._weights, self._bias = found[:-1] / scale, found[-1]

    def read(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For one person's writings in order: each one's own pull, and the log odds after it."""
        pulls = (vectors - self._centre) @ self._weights
        return pulls, pulls.cumsum() / (np.arange(1, len(pulls) + 1) + SHRINKAGE) + self._bias
