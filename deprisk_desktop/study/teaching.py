"""Teach the encoder a head from any run, and measure it on authors whom it has not seen."""

import contextlib
from dataclasses import dataclass

import numpy as np

from deprisk_desktop.analysis.evaluation import evaluate
from deprisk_desktop.domain import mind
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.library import head_files
from deprisk_desktop.raters import teaching
from deprisk_desktop.raters.post_head import PostHead
from deprisk_desktop.raters.scaling import outputs_from
from deprisk_desktop.reports.scores import ScoreTable
from deprisk_desktop.store import vectors as stored_vectors
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import audit, encoding, labelling, library
from deprisk_desktop.study.browsing import read_results
from deprisk_desktop.study.runs import unused_name
from deprisk_desktop.study.schemes import find_scheme

FEWEST_POSTS = 20
FEWEST_AUTHORS = 3
FEWEST_OF_AN_ANSWER = 3
MOST_POSTS = 20_000  # a linear head learns no more from more


@dataclass(frozen=True)
class Lesson:
    """A head that is not saved yet."""

    teacher: Run
    head: PostHead
    posts: list[int]
    held_out: np.ndarray  # each post's answers, from the fit that had not seen its author
    table: ScoreTable  # cross-validated
    split: str

    def note(self) -> str:
        return (
            f'Taught by "{self.teacher.title}" on {counted(len(self.posts), "post")}. The scores are agreement with '
            f"that run on posts that the head had not seen, {self.split}, with every setting chosen inside the "
            f"folds. {self.table.floor()}"
        )


def teach(project: Project, teacher: Run, job: Job | None = None, match_rates: bool = False) -> Lesson:
    job, scheme, rated = job or Job(), teacher.scheme, read_results(project, teacher)
    rated = rated.take(np.sort(np.random.default_rng(0).permutation(np.flatnonzero(rated.answered))[:MOST_POSTS]))
    _require_enough(teacher, rated, _groups(rated))
    stored = vectors_of(project, scheme, rated.post.tolist(), job)
    rated = rated.take(np.isin(rated.post, list(stored)))
    vectors = np.array([stored[post] for post in rated.post.tolist()], np.float32)
    _require_enough(teacher, rated, groups := _groups(rated, vectors))

    def fit(rows: np.ndarray) -> np.ndarray:
        return teaching.fit_weights(scheme, vectors[rows], rated.answers[rows], groups[rows], match_rates)

    folds = min(teaching.FOLDS, len(np.unique(groups)))
    held_out = teaching.held_out_scores(fit, vectors, groups, lambda n: job.report("Teaching", n, folds + 1, "fits"))
    answers, probabilities = scheme.settle(outputs_from(scheme, held_out))
    scores = evaluate(scheme, rated.answers, answers, probabilities)
    about = {"posts": len(rated), "macro_f1": scores.macro_f1, "unfit": teacher.unfit}
    head = PostHead(scheme, encoding.head_for(scheme).vector_kind, fit(np.ones(len(rated), bool)), about)
    split = f"in {folds} folds " + ("split by author" if rated.person.any() else "split by post, as none has an author")
    return Lesson(teacher, head, rated.post.tolist(), answers, ScoreTable(scheme, scores), split)


def suggested_name(lesson: Lesson) -> str:
    return unused_name(f"{lesson.head.scheme.name[:50]}-head", head_files.listed())


def check_name(name: str, overwrite: bool = False) -> None:
    if not (overwrite and head_files.path_for(name).exists()):
        library.require_free(name)


def keep(project: Project, lesson: Lesson, name: str, overwrite: bool = False) -> None:
    """Among this computer's models. The project notes which posts taught it, so that it is not scored on them."""
    check_name(name, overwrite)
    with project.transaction() as db:
        stored_vectors.add_lessons(db, lesson.head.sha256, lesson.posts)
        audit.record(project, "head", lesson.head.sha256, head_files.path_for(name))
    library.write_head(lesson.head, name)


def vectors_of(project: Project, scheme: Scheme, posts: list[int], job: Job) -> dict[int, np.ndarray]:
    read_missing(project, scheme, posts, job)
    with project.reading() as db:
        return stored_vectors.vectors_of(db, encoding.stored_kind(scheme), posts)


def read_missing(project: Project, scheme: Scheme, posts: list[int], job: Job) -> None:
    """The encoder reads any post that it has not. One with no words, or not in English, has no vector."""
    kind, reading = encoding.stored_kind(scheme), find_scheme(mind.SCHEME) if scheme.is_mind else find_scheme()
    with project.reading() as db:
        missing = stored_vectors.missing(db, kind, sorted(posts))
    if missing:
        make, done = encoding.rater_maker(reading, encoding.weight_type_here(job), None, job), 0
        batches = labelling.rate(project, encoding.RATER, make, missing, job)
        with project.sole_writer(), contextlib.closing(batches):
            for batch, _, vectors in batches:
                with project.transaction() as db:
                    encoding.keep_vectors(db, scheme, vectors)
                job.report("Reading the posts", done := done + len(batch), len(missing))


def _groups(rated: Results, vectors: np.ndarray | None = None) -> np.ndarray:
    """By author. A post with none stands alone, with any copies of it."""
    alone = np.arange(len(rated)) if vectors is None else np.unique(vectors, axis=0, return_inverse=True)[1].ravel()
    return np.where(rated.person > 0, rated.person, -1 - alone)


def _require_enough(teacher: Run, rated: Results, groups: np.ndarray) -> None:
    if len(rated) < FEWEST_POSTS or len(np.unique(groups)) < FEWEST_AUTHORS:
        raise DepRiskError(
            f'"{teacher.name}" has {counted(len(rated), "post")} to learn from. A head needs at least '
            f"{FEWEST_POSTS} in English, by {FEWEST_AUTHORS} or more authors, and does far better with some hundreds. "
            "Label more first."
        )
    for question, answers in zip(teacher.scheme.questions, rated.answers.T, strict=True):
        counts = np.unique(answers[~np.isnan(answers)], return_counts=True)[1]
        if not len(counts):
            raise DepRiskError(f'"{teacher.name}" never answers "{question.title}". Teach from a run that does.')
        if (others := counts.sum() - counts.max()) < FEWEST_OF_AN_ANSWER and not question.optional:
            raise DepRiskError(
                f'"{teacher.name}" gives the same answer to "{question.title}" on {"nearly " * bool(others)}every '
                "post, so a head would give it always. Label more posts, including some with another answer."
            )
