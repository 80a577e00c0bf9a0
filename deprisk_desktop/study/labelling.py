"""Rate whatever a run has not rated yet. Starting, resuming and catching up with new posts are all this."""

import contextlib
import functools
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.inference.worker import map_in_child
from deprisk_desktop.library import installed
from deprisk_desktop.library.catalogue import EncoderEntry, starter
from deprisk_desktop.raters.encoder_rater import READING_VERSION, EncoderRater
from deprisk_desktop.raters.head import Head
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store.project import Project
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
    entry, codebook = _find_model(model), find_scheme(scheme)
    head = Head.load(entry.head)
    if (head.encoder, head.questions) != (entry.identity, codebook.names):
        raise DepRiskError("The starter model's head does not belong to its encoder. Reinstall DepRisk.")
    with project.sole_writer():
        with project.reading() as db:
            total = stored_posts.count(db)
        if not total:
            raise DepRiskError(f"{project.path.name} has no posts yet. Import a file first (`deprisk import`).")
        recipe = _recipe(entry, head)
        run = _matching_run(project, codebook, recipe, name)
        rater = functools.partial(EncoderRater, installed.install(entry, job), head)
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


def resumable(run: Run) -> bool:
    """Whether this version of the program has the run's recipe, and so can add to it."""
    return run.by_model and run.recipe == _recipe(starter(), Head.load(starter().head))


def download_needed() -> int:
    """The bytes that labelling would first have to fetch."""
    return installed.missing_bytes(starter())


def _find_model(name: str) -> EncoderEntry:
    if name not in (starter().name, starter().repository, starter().repository.rpartition("/")[2]):
        raise DepRiskError(f'There is no model "{name}". This version has one: {starter().name}.')
    return starter()


def _recipe(entry: EncoderEntry, head: Head) -> dict[str, Any]:
    return {"rater": "encoder", "encoder": entry.identity, "head": head.sha256, "reading": READING_VERSION}


def _matching_run(project: Project, scheme: Scheme, recipe: dict[str, Any], name: str | None) -> Run | None:
    for run in reversed(list_runs(project)):
        if (run.scheme, run.recipe) == (scheme, recipe) and name in (None, run.name):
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
