"""Find the MIND run that a summary, a signature or a submission is to read, and rate first what it lacks."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from deprisk_desktop.domain import mind
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Order
from deprisk_desktop.domain.ratings import NOT_LABELLED, Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.store import participants as stored_participants
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import labelling, planning
from deprisk_desktop.study.browsing import read_results
from deprisk_desktop.study.runs import ASIDE, default_run, find_run, list_runs

STARTER_ORDER = Order(mind.SCHEME)


def mind_run(project: Project, name: str) -> Run:
    if not (run := find_run(project, name)).scheme.is_mind:
        raise DepRiskError(f'"{name}" does not rate MIND self-states. Choose a run of the scheme mind.')
    return run


def rated(project: Project, run_name: str | None, job: Job, posts: Collection[int] | None = None) -> Results:
    """A named run as it stands. Otherwise the latest by a model, or the starter's, once it has rated these posts."""
    if run_name is not None:
        return read_results(project, mind_run(project, run_name))
    usable = [run for run in list_runs(project) if run.scheme.is_mind and run.by_model and run.whole]
    if run := default_run(usable):
        results = read_results(project, run)
        waiting = results.post[results.not_rated == NOT_LABELLED]
        if not (np.isin(waiting, list(posts)).any() if posts is not None else len(waiting)):
            return results
        run = default_run([each for each in usable if planning.resumable(each)])
    if not run:
        run = planning.run_for(project, STARTER_ORDER, job)
        run = replace(run, recipe=run.recipe | {ASIDE: True})
    return brought_up_to_date(project, run, job, posts)


def brought_up_to_date(project: Project, run: Run, job: Job, posts: Collection[int] | None = None) -> Results:
    with project.sole_writer():
        plan = planning.plan_for(project, run, job)
        waiting = plan.waiting if posts is None else sorted(set(plan.waiting).intersection(posts))
        report = labelling.carry_out(project, replace(plan, waiting=waiting, selected=len(waiting)), job)
    return read_results(project, report.run)


def person_called(project: Project, author: str) -> int:
    with project.reading() as db:
        if (person := stored_participants.person_called(db, author)) is None:
            raise DepRiskError("This project has no such author. Give the source's id, a study id or a pseudonym.")
    return person


def posts_of(project: Project, author: str) -> list[int]:
    with project.reading() as db:
        columns = stored_posts.columns(db)
    return columns["post"][columns["person"] == person_called(project, author)].tolist()
