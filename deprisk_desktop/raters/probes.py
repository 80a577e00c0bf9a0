"""Calibrate a language model on invented posts with plain answers, and judge whether it can tell them apart."""

import functools
import tomllib
from dataclasses import dataclass
from typing import Any

import numpy as np

from deprisk_desktop.analysis.evaluation import auroc
from deprisk_desktop.domain.orders import GENERATE, LOGITS
from deprisk_desktop.domain.schemes import Kind, Question, Scheme
from deprisk_desktop.locations import shipped
from deprisk_desktop.raters.scaling import fit_scaling, outputs_from

# The least AUROC of a fit model: over the questions, and on each. Generated answers have no shades, so they score less.
FIT = {LOGITS: (0.92, 0.7), GENERATE: (0.8, 0.6)}
# The probes that show a model's lean on a question that they do not answer.
BASELINE = slice(None, None, 3)


@dataclass(frozen=True)
class Calibration:
    """A slope and a bias for each of a scheme's outputs."""

    slopes: list[float]
    biases: list[float]

    @classmethod
    def none(cls, scheme: Scheme) -> "Calibration":
        return cls([1.0] * scheme.places[-1].stop, [0.0] * scheme.places[-1].stop)

    def applied(self, scores: np.ndarray) -> np.ndarray:
        return scores * self.slopes + self.biases


def probe_texts() -> list[str]:
    return [probe["text"] for probe in _probes()]


def calibrate(scheme: Scheme, scores: np.ndarray) -> Calibration:
    """From the probes' raw scores, for a scheme of built-in questions."""
    slopes, biases = [], []
    for question, place in zip(scheme.questions, scheme.places, strict=True):
        known, truth = _truth(question)
        slope, bias = fit_scaling(np.nan_to_num(scores[known, place]), truth, balanced=True)
        slopes += [slope] * len(bias)
        biases += bias.tolist()
    return Calibration(slopes, biases)


def carry_over(probed: Calibration, probed_scores: np.ndarray, scheme: Scheme, scores: np.ndarray) -> Calibration:
    """From yes/no questions that the probes answer, to questions that they do not. Both scores are of the same probes.

    A yes starts as far above the question's median score as it usually does. That is kept within the range of the
    known thresholds, so that a question which is truly yes for most probes stays so.
    """
    slope, known = float(np.median(probed.slopes)), -np.divide(probed.biases, probed.slopes)
    margin = np.median(known - np.median(np.nan_to_num(probed_scores), axis=0))
    thresholds = (np.median(np.nan_to_num(scores), axis=0) + margin).clip(known.min(), known.max())
    kinds = np.array([question.kind for question in scheme.questions for _ in question.options or [None]])
    slopes = np.where(kinds == Kind.NUMERIC, 1.0, slope)
    return Calibration(slopes.tolist(), np.where(kinds == Kind.YES_NO, -slope * thresholds, 0.0).tolist())


def separations(scheme: Scheme, scores: np.ndarray) -> list[float]:
    """For each question the AUROC: how often a probe with the higher answer gets the higher chance of it."""
    outputs, found = outputs_from(scheme, np.nan_to_num(scores)), []
    for question, place in zip(scheme.questions, scheme.places, strict=True):
        known, truth = _truth(question)
        at_least = outputs[known, place][:, ::-1].cumsum(axis=1)[:, ::-1]
        steps = [auroc(truth >= step, at_least[:, step * bool(question.options)]) or 0 for step in question.values[1:]]
        found.append(float(np.mean(steps)))
    return found


def _truth(question: Question) -> tuple[np.ndarray, np.ndarray]:
    """Which probes have an answer to the question, and those answers."""

    def answer(probe: dict[str, Any]) -> float:
        if any(question.name in each for each in _probes()):  # it has a field of its own
            return question.value_of(str(probe[question.name])) if question.name in probe else np.nan
        return np.nan if question.name in probe.get("unsure", ()) else question.name in probe.get("yes", ())

    answers = np.array(list(map(answer, _probes())), float)
    return ~np.isnan(answers), answers[~np.isnan(answers)]


@functools.cache
def _probes() -> list[dict[str, Any]]:
    return tomllib.loads(shipped("resources", "probes.toml").read_text("utf-8"))["probes"]
