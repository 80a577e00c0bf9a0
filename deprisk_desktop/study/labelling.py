"""Rate whatever a run has not rated yet. Starting, resuming and catching up with new posts are all this."""

import contextlib
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.orders import Order, Scope
from deprisk_desktop.domain.ratings import Rating, Run
from deprisk_desktop.inference.worker import map_in_child
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import audit, choosing, encoding, planning, relabelling
from deprisk_desktop.study.planning import Plan
from deprisk_desktop.study.runs import ASIDE, unused_name

STAGE = "Labelling"
TRIED_POSTS = 10


@dataclass(frozen=True)
class LabelReport:
    run: Run
    labelled: int  # posts dealt with now, including those that could not be rated
    earlier: int
    seconds: float


class TriedPost(NamedTuple):
    post: int
    text: str
    rating: Rating


def label(
    project: Project, order: Order | None = None, job: Job | None = None, announce: Callable[[Plan], object] = id
) -> LabelReport:
    """Plan the order, tell `announce`, and carry it out."""
    job = job or Job()
    with project.sole_writer():
        announce(plan := planning.plan(project, order or Order(), job))
        return carry_out(project, plan, job)


def begin(project: Project, plan: Plan) -> tuple[Run, list[int]]:
    """The stored run, and the posts that wait. Another writer may have had a turn since the plan was made."""
    run = plan.run
    with project.transaction() as db:
        if run.id != planning.NEW:
            if ASIDE not in run.recipe:
                stored_runs.drop_from_recipe(db, run, ASIDE)
            return run, sorted(set(plan.waiting).intersection(stored_runs.unrated_posts(db, run)))
        name = unused_name(run.name, [run.name for run in stored_runs.all_runs(db)])
        run = stored_runs.add_run(db, name, run.scheme, run.recipe)
        fixed = {"sample", "drawn"}.intersection(run.recipe.get("selection", ()))
        stored_runs.add_sample(db, run, plan.waiting if fixed else ())
    return run, plan.waiting


def carry_out(project: Project, plan: Plan, job: Job, started: Callable[[Run], object] = id) -> LabelReport:
    began = time.monotonic()
    with project.sole_writer():
        run, waiting = begin(project, plan)
        if waiting:
            audit.record(project, "run", f"{run.name}: {len(waiting):,} posts to label")
        started(run)
        done = earlier = plan.selected - len(waiting)
        job.report(STAGE, done, plan.selected)
        unread = set(waiting)
        for posts in relabelling.from_what_is_stored(project, run, waiting):
            unread.difference_update(posts)
            job.report(STAGE, done := done + len(posts), plan.selected)
        with contextlib.closing(rate(project, run.recipe["rater"], plan.rater, sorted(unread), job)) as batches:
            for posts, ratings, vectors in batches:
                with project.transaction() as db:
                    stored_runs.add_ratings(db, run, zip(posts, ratings, strict=True))
                    encoding.keep_vectors(db, run.scheme, vectors)
                    stored_runs.pack(db, run)
                job.report(STAGE, done := done + len(posts), plan.selected)
    return LabelReport(run, len(waiting), earlier, time.monotonic() - began)


def try_out(project: Project, order: Order, job: Job) -> tuple[Plan, list[TriedPost]]:
    """Rate a seeded handful of the order's posts, and store nothing. The plan is that of the whole order."""
    plan = planning.plan(project, replace(order, name=None, allow_unfit=True), job)
    with project.reading() as db:
        pool = choosing.draw(db, Scope(**plan.run.recipe.get("selection", {})))
        pool = np.random.default_rng(order.seed).permutation(np.setdiff1d(pool, plan.run.examples))
        posts = sorted(pool[:TRIED_POSTS].tolist())
        texts = stored_posts.texts(db, posts)
    ratings: list[Rating] = []
    job.report("Trying", 0, len(posts))
    with contextlib.closing(rate(project, plan.run.recipe["rater"], plan.rater, posts, job)) as batches:
        for _, more, _ in batches:
            job.report("Trying", len(ratings := [*ratings, *more]), len(posts))
    return plan, list(map(TriedPost, posts, texts, ratings, strict=True))


def rate(
    project: Project, rater: str, make: Callable[[], Callable[[str], Any]], posts: list[int], job: Job
) -> Generator[tuple[list[int], list[Rating], list[tuple[int, np.ndarray]]]]:
    """Batch by batch: the posts, their ratings, and the vectors of those that the encoder read."""
    # The encoder takes a post to each core. A language model gives all cores to one, which is saved at once.
    size, threads = (encoding.BATCH_POSTS, 0) if rater == encoding.RATER else (1, 1)
    with contextlib.closing(map_in_child(make, _batches(project, posts, size), job, threads)) as replies:
        for batch, reply in replies:
            read = [(post, vector) for post, (_, vector) in zip(batch, reply, strict=True) if vector is not None]
            yield batch, [rating for rating, _ in reply], read


def _batches(project: Project, waiting: list[int], size: int) -> Iterator[tuple[list[int], list[str]]]:
    for start in range(0, len(waiting), size):
        posts = waiting[start : start + size]
        with project.reading() as db:
            texts = stored_posts.texts(db, posts)
        yield posts, texts
