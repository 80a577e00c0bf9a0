"""The words behind one post's answers. A language model finds them on request, as it must read each sentence."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.ratings import Rating, Run, Span
from deprisk_desktop.domain.schemes import Question
from deprisk_desktop.inference.worker import call_in_child, map_in_child
from deprisk_desktop.raters.logit_rater import LogitRater
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import encoding, prompting
from deprisk_desktop.study.browsing import ShownPost, read_post


def can_find(run: Run | None, rating: Rating) -> bool:
    """Whether `with_evidence` would add any."""
    if (
        not run
        or not (run.recipe["rater"] == prompting.RATER or is_quick(run))
        or rating.answers is None
        or rating.evidence
    ):
        return False
    return any(map(Question.calls_for_evidence, run.scheme.questions, rating.answers, strict=True))


def is_quick(run: Run) -> bool:
    """An encoder's run that was made from stored vectors has none, but finds it in a moment."""
    return run.recipe["rater"] == encoding.RATER and encoding.is_current(run.scheme, run.recipe)


def with_evidence(project: Project, run: Run, post: int, job: Job) -> ShownPost:
    shown = read_post(project, run, post)
    if not can_find(run, shown.rating):
        return shown
    if is_quick(run):
        ((_, ((read, _),)),) = map_in_child(encoding.rater_maker_of(run, job), [(None, [shown.text])], job)
        return replace(shown, rating=replace(shown.rating, evidence=read.evidence))
    make = prompting.check(project, run.scheme, run.recipe, job).logit_rater_maker(run.recipe, job)
    job.report("Reading each sentence")
    evidence = call_in_child(functools.partial(_find, make, shown.text, shown.rating.answers), job)
    return replace(shown, rating=replace(shown.rating, evidence=evidence))


def _find(make: Callable[[], LogitRater], text: str, answers: Any) -> dict[str, list[Span]]:
    return make().evidence(text, answers)
