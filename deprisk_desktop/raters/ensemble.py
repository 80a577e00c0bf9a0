"""One rating from several raters'."""

import warnings

import numpy as np

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.schemes import Kind, Scheme

VOTE, MEAN, CAUTIOUS = "vote", "mean", "cautious"
RULES = {VOTE: "The commonest answer", MEAN: "The mean", CAUTIOUS: "The most cautious answer"}


def combine(scheme: Scheme, rule: str, answers: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both are by rater and post. A tie goes to the graver answer or, of options in no order, to none."""
    given = np.where(scheme.asked(answers), scheme.given(answers), np.nan)
    chances = given if rule == VOTE else np.where(np.isnan(chances), given, chances)
    joined = np.full(answers.shape[1:], np.nan, np.float32)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of posts that nobody has rated
        probabilities = np.nanmean(chances, axis=0).round(4)
        for number, question in enumerate(scheme.questions):
            own, sign = answers[..., number], -1 if question.positive else 1
            labels = [n for n, label in enumerate(scheme.labels) if label.question == number]
            if question.kind == Kind.ONE_OF or rule == VOTE:
                joined[:, number] = _vote(own, sign, ordered=question.kind != Kind.ONE_OF)
            elif rule == CAUTIOUS:
                joined[:, number] = sign * np.nanmax(sign * own, axis=0)
                if question.kind == Kind.YES_NO:
                    probabilities[:, labels] = sign * np.nanmax(sign * chances[..., labels], axis=0)
            elif question.kind == Kind.YES_NO:
                joined[:, number] = np.floor(probabilities[:, labels[0]] + 0.5)
            else:
                joined[:, number] = sign * np.floor(sign * np.nanmean(own, axis=0) + 0.5)
    if scheme.is_mind:
        whole = joined[complete := ~np.isnan(joined).any(axis=1)]
        mind.reconcile(whole)
        joined[complete] = whole
    return joined, probabilities.astype(np.float32)


def _vote(answers: np.ndarray, sign: int, ordered: bool) -> np.ndarray:
    votes = (answers[:, None] == answers).sum(axis=0)
    leading = np.where(votes == votes.max(axis=0), sign * answers, np.nan)
    gravest = np.nanmax(leading, axis=0)
    return sign * np.where(ordered | (gravest == np.nanmin(leading, axis=0)), gravest, np.nan)
