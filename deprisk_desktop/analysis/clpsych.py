"""The measures of the CLPsych 2026 shared task, under the official scorer's names and conventions."""

import functools
import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from deprisk_desktop.analysis.estimates import ranks
from deprisk_desktop.domain import mind
from deprisk_desktop.domain.summaries import MOST_WORDS

Scores = dict[str, float | None]
STATES, CHANGES = ("ada", "mal"), ("sw", "esc")
# These need an inference model and BERTScore's, which are not here.
NOT_COMPUTED = ("t3_cs", "t3_ct", "t3_bertscore_recall", "t3_rank")


def state_scores(gold: np.ndarray, given: np.ndarray) -> Scores:
    """Task 1. A post's state counts only where gold gives it a presence."""
    counted = ~np.isnan(gold[:, mind.PRESENCES])
    truths, guesses = (np.nan_to_num(mind.by_state(each)) for each in (gold, given))
    scores: Scores = {}
    for task, macro in (("t1ep", False), ("t1sc", True)):
        counts, f1s = np.zeros((len(STATES), len(mind.ELEMENTS), 3)), np.zeros((len(STATES), len(mind.ELEMENTS)))
        for s, state in enumerate(STATES):
            for e, element in enumerate(mind.ELEMENTS):
                truth, guess = truths[counted[:, s], s, e], guesses[counted[:, s], s, e]
                name, values = f"{task}_{state}_{element.replace('-', '')}", _values(s, element)
                each = [_counts(truth == v, guess == v) for v in values] if macro else [_counts(truth > 0, guess > 0)]
                counts[s, e], f1s[s, e] = np.sum(each, axis=0), np.mean([_f1(*one) for one in each])
                scores |= {f"{name}_sup": int(counts[s, e, 2])} | (
                    {f"{name}_maF1": f1s[s, e], f"{name}_miF1": _f1(*counts[s, e])} if macro else _named(name, *each[0])
                )
        micros = [_f1(*state) for state in counts.sum(axis=1)]
        for state, macro_f1, micro_f1 in zip(STATES, f1s.mean(axis=1), micros, strict=True):
            scores |= {f"{task}_{state}_maF1": macro_f1, f"{task}_{state}_miF1": micro_f1}
        scores |= {f"{task}_avg_maF1": f1s.mean(), f"{task}_avg_miF1": float(np.mean(micros))}
        scores |= {f"{task}_maF1": f1s.mean(), f"{task}_miF1": _f1(*counts.sum(axis=(0, 1)))}

    levels, said = gold[:, mind.PRESENCES].astype(float), np.nan_to_num(given[:, mind.PRESENCES], nan=mind.ABSENT)
    for name, columns in (("ada", [True, False]), ("mal", [False, True]), ("comb", [True, True])):
        rows = counted & columns
        scores |= {f"t1pr_{name}_{key}": value for key, value in _presence(levels[rows], said[rows]).items()}
    errors = [error for state in STATES if (error := scores[f"t1pr_{state}_rmse"]) is not None]
    return scores | {"t1_1_rank": scores["t1sc_avg_maF1"], "t1_2_rank": float(np.mean(errors)) if errors else None}


def change_scores(gold: np.ndarray, given: np.ndarray, timelines: np.ndarray) -> Scores:
    """Task 2. A change that is missing counts as none."""
    truths, guesses = (np.nan_to_num(each) != 0 for each in (gold, given))
    groups = np.split(np.argsort(timelines, kind="stable"), np.unique(timelines, return_counts=True)[1].cumsum()[:-1])
    scores: Scores = {}
    f1s = []
    for name, truth, guess in zip(CHANGES, truths.T, guesses.T, strict=True):
        pooled, each = _counts(truth, guess), [_counts(truth[rows], guess[rows]) for rows in groups]
        means = np.mean([list(_named("", *one).values()) if any(one) else [1.0] * 3 for one in each], axis=0)
        scores |= _named(f"t2pl_{name}", *pooled) | {
            f"t2pl_{name}_sup_pos": pooled[2],
            f"t2pl_{name}_sup_tot": len(truth),
        }
        scores |= dict(zip(_named(f"t2tl_{name}", 0, 0, 0), means, strict=True)) | {f"t2tl_{name}_n_tl": len(groups)}
        f1s.append((_f1(*pooled), means[0]))
    by_post, by_timeline = np.mean(f1s, axis=0)
    combined = (by_post + by_timeline) / 2
    return scores | {"t2pl_maF1": by_post, "t2tl_maF1": by_timeline, "t2_comb_maF1": combined, "t2_rank": combined}


def summary_scores(pairs: Iterable[tuple[str, str]]) -> Scores:
    """Task 3.1, from gold and predicted summaries."""
    cut = [(gold, given.split()) for gold, given in pairs]
    recalls = [rouge_l_recall(gold, " ".join(words[:MOST_WORDS])) for gold, words in cut]
    return dict.fromkeys(NOT_COMPUTED) | {
        "t3_rouge_l_recall": float(np.mean(recalls)) if recalls else None,
        "t3_n_seq": len(cut),
        "t3_n_trunc": sum(len(words) > MOST_WORDS for _, words in cut),
    }


def rouge_l_recall(reference: str, summary: str) -> float:
    """The share of the reference's stemmed words that the summary has in the same order."""
    first, second = (
        [_stemmer()(word) if len(word) > 3 else word for word in re.findall("[a-z0-9]+", text.lower())]
        for text in (reference, summary)
    )
    words, lengths = np.array(second, str), np.zeros(len(second) + 1, int)
    for word in first:  # a row of the table of common subsequences at a time
        lengths[1:] = np.maximum.accumulate(np.maximum(lengths[1:], lengths[:-1] + (words == word)))
    return int(lengths[-1]) / len(first) if first else 0.0


@functools.cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer

    return functools.cache(PorterStemmer().stem)


def _values(state: int, element: str) -> Sequence[int]:
    return [each.value for each in mind.SUBELEMENTS if (each.state, each.element) == (state, element)]


def _counts(truth: np.ndarray, guess: np.ndarray) -> tuple[int, int, int]:
    return int((truth & guess).sum()), int(guess.sum()), int(truth.sum())


def _f1(hits: float, given: float, positives: float) -> float:
    return 2 * hits / (given + positives) if hits else 0.0


def _named(name: str, hits: int, given: int, positives: int) -> dict[str, float]:
    precision, recall = (hits / whole if hits else 0.0 for whole in (given, positives))
    return {f"{name}_f1": _f1(hits, given, positives), f"{name}_prec": precision, f"{name}_rec": recall}


def _presence(truth: np.ndarray, guess: np.ndarray) -> Scores:
    if not len(truth):
        return dict.fromkeys(("mae", "rmse", "qwk", "spear")) | {"n": 0}
    # Kappa's weights go by a level's place among those that occur, as in scikit-learn.
    first, second = np.unique([truth, guess], return_inverse=True)[1].reshape(2, -1)
    by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return {
        "mae": np.abs(truth - guess).mean(),
        "rmse": np.sqrt(((truth - guess) ** 2).mean()),
        "qwk": 1 - ((first - second) ** 2).mean() / by_chance if by_chance else None,
        "spear": np.corrcoef(ranks(truth), ranks(guess))[0, 1] if np.ptp(truth) and np.ptp(guess) else None,
        "n": len(truth),
    }
