"""Rate posts that the encoder has read before, without reading them again."""

from collections.abc import Iterator
from itertools import batched

import numpy as np

from deprisk_desktop.domain.ratings import Rating, Run
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store import vectors as stored_vectors
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import encoding

PAGE_POSTS = 10_000


def from_what_is_stored(project: Project, run: Run, waiting: list[int]) -> Iterator[list[int]]:
    """Yields the posts that it has dealt with, as it goes."""
    if run.recipe["rater"] != encoding.RATER or not waiting:
        return
    left = set(waiting)
    with project.reading() as db:
        sources = [
            each for each in stored_runs.all_runs(db) if each.id != run.id and _only_weighted_otherwise(each, run)
        ]
    for source in sources:
        with project.reading() as db:
            known = sorted(left.difference(stored_runs.unrated_posts(db, source)))
        for page in map(list, batched(known, PAGE_POSTS, strict=False)):
            with project.transaction() as db:
                stored_runs.copy_answers(db, source, run, page)
                stored_runs.pack(db, run)
            left.difference_update(page)
            yield page
    if head := encoding.sole_post_head(run.scheme, run.recipe):
        for page in map(list, batched(sorted(left), PAGE_POSTS, strict=False)):
            with project.transaction() as db:
                if found := stored_vectors.vectors_of(db, encoding.stored_kind(run.scheme), page):
                    answers, probabilities = run.scheme.settle(head.outputs(np.array(list(found.values()), np.float32)))
                    stored_runs.add_ratings(
                        db, run, zip(found, map(Rating, answers, probabilities, strict=True), strict=True)
                    )
                    stored_runs.pack(db, run)
            yield list(found)


def _only_weighted_otherwise(source: Run, run: Run) -> bool:
    """The same recipe under another name is a replication, and is read afresh."""
    first, second = source.manner, run.manner
    same_questions = [q.meaning for q in source.scheme.questions] == [q.meaning for q in run.scheme.questions]
    return first == second and same_questions and source.scheme != run.scheme
