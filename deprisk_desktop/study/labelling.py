"""Rate whatever a run has not rated yet. Starting, resuming and catching up with new posts are all this."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.inference.worker import map_in_child
from deprisk_desktop.library.catalogue import EncoderEntry, starter
from deprisk_desktop.raters.encoder_rater import READING_VERSION
from deprisk_desktop.raters.head import Head
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import models
from deprisk_desktop.study.runs import DEFAULT_SCHEME, find_scheme, list_runs, unused_name

STAGE = "Labelling"
# A batch is what a crash can cost, and one transaction.
BATCH_POSTS = 64


@dataclass(frozen=True)
class LabelReport:
    run: Run
    labelled: int  # posts dealt with now, including those that could not be rated
    earlier: int
    seconds: float


def label(
    project: Project,
    scheme: str = DEFAULT_SCHEME,
    model: str = "starter",
    name: str | None = None,
    job: Job | None = None,
) -> LabelReport:
    """Continue the run that has this recipe (and this name, if one is given), or start one."""
    job, started = job or Job(), time.monotonic()
    entry, codebook = models.find_model(model), find_scheme(scheme)
    with project.sole_writer():
        with project.reading() as db:
            total = stored_posts.count(db)
        if not total:
            raise DepRiskError(f"{project.path.name} has no posts yet. Import a file first (`deprisk import`).")
        run = _matching_run(project, codebook, entry, name)
        # A run keeps its weight type on any computer, so that all its ratings are made alike.
        recipe = run.recipe if run else _recipe(entry, models.weight_type_here(entry, job))
        rater = models.rater_maker(entry, recipe["weights"], job)
        with project.transaction() as db:
            taken = [run.name for run in stored_runs.all_runs(db)]
            run = run or stored_runs.add_run(db, name or unused_name(f"{scheme}-{entry.name}", taken), codebook, recipe)
            waiting = stored_runs.unrated_posts(db, run)

        done = earlier = total - len(waiting)
        job.report(STAGE, done, total)
        with contextlib.closing(map_in_child(rater, _batches(project, waiting), job)) as replies:
            for posts, reply in replies:
                ratings, vectors = zip(*reply, strict=True)
                with project.transaction() as db:
                    stored_runs.add_ratings(db, run, zip(posts, ratings, strict=True))
                    read = [(post, vector) for post, vector in zip(posts, vectors, strict=True) if vector is not None]
                    stored_runs.add_vectors(db, entry.identity, read)
                done += len(posts)
                job.report(STAGE, done, total)
    return LabelReport(run, len(waiting), earlier, time.monotonic() - started)


def resumable(run: Run, entry: EncoderEntry | None = None) -> bool:
    """Whether this version of the program has the run's recipe, and so can add to it."""
    return run.recipe == _recipe(entry or starter(), run.recipe.get("weights", ""))


def _recipe(entry: EncoderEntry, weight_type: str) -> dict[str, Any]:
    head = Head.load(entry.head).sha256
    return {
        "rater": "encoder",
        "encoder": entry.identity,
        "weights": weight_type,
        "head": head,
        "reading": READING_VERSION,
    }


def _matching_run(project: Project, scheme: Scheme, entry: EncoderEntry, name: str | None) -> Run | None:
    for run in reversed(list_runs(project)):
        if run.scheme == scheme and resumable(run, entry) and name in (None, run.name):
            return run
        if run.name == name:
            raise DepRiskError(f'The run "{name}" was made another way, and cannot be added to. Choose another name.')
    return None


def _batches(project: Project, waiting: list[int]) -> Iterator[tuple[list[int], list[str]]]:
    for start in range(0, len(waiting), BATCH_POSTS):
        posts = waiting[start : start + BATCH_POSTS]
        with project.reading() as db:
            texts = stored_posts.texts(db, posts)
        yield posts, texts
