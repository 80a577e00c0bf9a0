"""What every model's reading of a post has in common: when there is nothing to read, and which words support it."""

import numpy as np

from deprisk_desktop.domain import mind, ratings
from deprisk_desktop.domain.posts import PLACEHOLDERS
from deprisk_desktop.domain.ratings import Span
from deprisk_desktop.domain.schemes import Kind, Question, Scheme
from deprisk_desktop.domain.sentences import Sentence

MOST_EVIDENCE = 5


def nothing_to_read(text: str, sentences: list[Sentence]) -> str | None:
    """The cause, if so."""
    if text.strip().lower() in PLACEHOLDERS:
        return ratings.REMOVED
    return None if sentences else ratings.NO_WORDS


def evidence_for(
    scheme: Scheme, answers: np.ndarray, sentences: list[Sentence], alone: np.ndarray
) -> dict[str, list[Span]]:
    """`alone` holds the scheme's outputs for each sentence read alone."""
    evidence = {
        question.name: supporting(question, int(answer), sentences, alone[:, place])
        for question, place, answer in zip(scheme.questions, scheme.places, answers.tolist(), strict=True)
        if question.calls_for_evidence(answer)
    }
    if scheme.is_mind and evidence:
        # A presence rests on its subelements' sentences, and well-being on the one of those that comes nearest to it.
        own = dict(zip((sentence[:2] for sentence in sentences), alone[:, mind.WELLBEING].tolist(), strict=True))
        telling = [span for spans in evidence.values() for span in spans]
        for state, presence in zip(mind.STATES, mind.QUESTIONS[mind.PRESENCES], strict=True):
            if strongest := [spans[0] for name, spans in evidence.items() if name.startswith(state)]:
                evidence[presence] = list(dict.fromkeys(strongest))
        nearest = min(telling, key=lambda span: abs(own[span] - answers[mind.WELLBEING]))
        evidence[mind.QUESTIONS[mind.WELLBEING]] = [nearest]
    return evidence


def supporting(question: Question, answer: int, sentences: list[Sentence], outputs: np.ndarray) -> list[Span]:
    """The sentences that would get the post's answer on their own, strongest first; failing that, the nearest one.

    `outputs` are the question's, for each sentence read alone.
    """
    if question.kind == Kind.ORDINAL:
        support = outputs[:, answer:].sum(axis=1)
    else:
        support = outputs[:, answer if question.options else 0]
    strongest = np.argsort(-support, kind="stable")[:MOST_EVIDENCE]
    return [sentences[index][:2] for index in [n for n in strongest if support[n] >= 0.5] or strongest[:1]]
