"""The eRisk lab's measures of early detection. NaN is undefined."""

import numpy as np

PENALTY = 0.0078
RANKED_AFTER = (1, 100, 500, 1000)


def measures(alert_round: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """By subject: the round of the alert, from 1, or 0 for none; and whether they are truly positive."""
    alerted = alert_round > 0
    rounds, false, missed = alert_round[alerted & truth], (alerted & ~truth).sum(), (truth & ~alerted).sum()
    hits, latency, speed = np.float64(len(rounds)), np.nan, np.nan
    if len(rounds):
        latency, speed = np.median(rounds), 1 - np.median(np.tanh(PENALTY * (rounds - 1) / 2))
    with np.errstate(invalid="ignore"):
        f1 = 2 * hits / (2 * hits + false + missed)
        found = {"precision": hits / (hits + false), "recall": hits / (hits + missed), "f1": f1}
        found |= {
            f"erde_{o}": (lateness(rounds, o).sum() + missed + false * truth.mean()) / len(truth) for o in (5, 50)
        }
        found |= {"latency": latency, "speed": speed, "f_latency": f1 * speed if hits else f1}
        return {name: float(value) for name, value in (found | {"false_alerts": false / np.sum(~truth)}).items()}


def lateness(rounds: np.ndarray, deadline: int) -> np.ndarray:
    """ERDE's cost of a true alert, in a form that cannot overflow."""
    return (1 + np.tanh((rounds - deadline) / 2)) / 2


def ranking(scores: np.ndarray, truth: np.ndarray) -> dict[str, float]:
    """Ties fall in a seeded order, and someone with no score comes last."""
    shuffled = np.random.default_rng(0).permutation(len(truth))
    ranked = truth[shuffled[np.argsort(-scores[shuffled], kind="stable")]]
    discount = 1 / np.log2(np.arange(1, len(truth) + 1)).clip(1)
    ideal = {top: discount[: min(top, truth.sum())].sum() or np.nan for top in (10, 100)}
    gains = {f"ndcg_{top}": float(ranked[:top] @ discount[:top] / best) for top, best in ideal.items()}
    return {"p_10": float(ranked[:10].sum() / 10)} | gains
