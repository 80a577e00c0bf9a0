"""Calibrate a language model on invented posts with plain answers, and judge whether it can tell them apart."""

import functools
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from deprisk_desktop.analysis.evaluation import auroc
from deprisk_desktop.domain import mind
from deprisk_desktop.domain.orders import GENERATE, LOGITS
from deprisk_desktop.domain.schemes import Kind, Question, Scheme
from deprisk_desktop.locations import shipped
from deprisk_desktop.raters.scaling import fit_scaling, softmax

# The least AUROC of a fit model: over the questions, and on each. Generated answers have no shades, so they score less.
FIT = {LOGITS: (0.92, 0.7), GENERATE: (0.8, 0.6)}
# The probes that show a model's lean on a question that they do not answer.
BASELINE = slice(None, None, 3)
# An option may truly fit none of the probes, so its lean is corrected only as if it had this share of them.
LEAST_SHARE = 0.1
STEEPEST_NUMBER = 4.0  # a model whose numbers hardly move is not stretched into noise


@dataclass(frozen=True)
class Calibration:
    """A slope and a bias for each of a scheme's outputs."""

    slopes: list[float]
    biases: list[float]

    @classmethod
    def joined(cls, parts: Sequence[Calibration]) -> Calibration:
        return cls([s for part in parts for s in part.slopes], [bias for part in parts for bias in part.biases])

    @classmethod
    def none(cls, scheme: Scheme) -> Calibration:
        return cls([1.0] * scheme.places[-1].stop, [0.0] * scheme.places[-1].stop)

    def applied(self, scores: np.ndarray) -> np.ndarray:
        return scores * self.slopes + self.biases


def probe_texts(scheme: Scheme | None = None) -> list[str]:
    """MIND has probes of its own."""
    return [probe["text"] for probe in _probes(bool(scheme and scheme.is_mind))]


def probe_answers(scheme: Scheme) -> np.ndarray:
    """By probe and question; NaN where there is no one right answer."""
    answers = np.full((len(probe_texts(scheme)), len(scheme.questions)), np.nan)
    for column, question in zip(answers.T, scheme.questions, strict=True):
        if question.kind != Kind.NUMERIC:
            known, column[known] = _truth(question)
    return answers


def calibrate(question: Question, scores: np.ndarray) -> Calibration:
    """From the probes' raw scores for a question that they answer."""
    known, truth = _truth(question)
    scores = np.nan_to_num(scores[known])
    if question.kind == Kind.NUMERIC:  # the truth's mean and spread: a regression would draw a crisis to the middle
        slope = min(float(truth.std() / (scores.std() or 1)), STEEPEST_NUMBER)
        return Calibration([slope], [float(truth.mean() - slope * scores.mean())])
    slope, biases = fit_scaling(scores, truth, balanced=not question.optional)
    return Calibration([slope] * len(biases), biases.tolist())


def carry_over(probed: Calibration, probed_scores: np.ndarray, question: Question, scores: np.ndarray) -> Calibration:
    """From yes/no questions that the probes answer, to one that they do not. Both scores are of the same probes.

    A yes starts as far above the question's median score as it usually does. That is kept within the range of the
    known thresholds, so that a question which is truly yes for most probes stays so. An option loses what the model
    gives it whatever the post.
    """
    scores = np.nan_to_num(scores)
    if question.kind == Kind.NUMERIC:
        return Calibration([1.0], [0.0])
    if question.options:
        shares = softmax(scores).mean(axis=0).clip(LEAST_SHARE)
        return Calibration([1.0] * len(shares), (-np.log(shares)).tolist())
    slope, known = float(np.median(probed.slopes)), -np.divide(probed.biases, probed.slopes)
    margin = np.median(known - np.median(np.nan_to_num(probed_scores), axis=0))
    return Calibration([slope], [float(-slope * np.clip(np.median(scores) + margin, known.min(), known.max()))])


def separation(question: Question, scores: np.ndarray) -> float:
    """The AUROC: how often a probe with the higher answer gets the higher chance of it."""
    known, truth = _truth(question)
    scores = np.nan_to_num(scores[known])
    if question.kind == Kind.NUMERIC:
        return auroc(truth > truth.mean(), scores[:, 0]) or 0
    if question.optional:
        return float(np.mean([auroc(truth == value, softmax(scores)[:, value]) or 0 for value in question.values[1:]]))
    at_least = softmax(scores)[:, :0:-1].cumsum(axis=1)[:, ::-1] if question.options else scores
    return float(np.mean([auroc(truth > step, column) or 0 for step, column in enumerate(at_least.T)]))


def _truth(question: Question) -> tuple[np.ndarray, np.ndarray]:
    """Which probes have an answer to the question, and those answers."""
    of_mind = question.name in mind.QUESTIONS

    def answer(probe: dict[str, Any]) -> float:
        if question.optional:
            return mind.answers_of(0, (0, 0), probe["yes"])[mind.QUESTIONS.index(question.name)]
        if any(question.name in each for each in _probes(of_mind)):  # it has a field of its own
            return question.value_of(str(probe[question.name])) if question.name in probe else np.nan
        return np.nan if question.name in probe.get("unsure", ()) else question.name in probe.get("yes", ())

    answers = np.array(list(map(answer, _probes(of_mind))), float)
    return ~np.isnan(answers), answers[~np.isnan(answers)]


@functools.cache
def _probes(of_mind: bool) -> list[dict[str, Any]]:
    path = shipped("resources", "probes", "mind.toml" if of_mind else "emotions.toml")
    return tomllib.loads(path.read_text("utf-8"))["probes"]
