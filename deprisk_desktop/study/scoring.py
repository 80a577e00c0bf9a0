"""The scorers of early alerts: a run's ratings, a language model's, and a model of the project's own truth."""

import contextlib
import hashlib
import json
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import batched

import numpy as np

from deprisk_desktop.analysis import replay
from deprisk_desktop.analysis.replay import Rounds, Scores
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.odds import sigmoid
from deprisk_desktop.domain.orders import Order, Prompting
from deprisk_desktop.domain.wording import shortened
from deprisk_desktop.inference.worker import map_in_child
from deprisk_desktop.library import language_files
from deprisk_desktop.locations import shipped
from deprisk_desktop.raters import person_model
from deprisk_desktop.raters.teaching import folds_by
from deprisk_desktop.store import alerts as stored
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import threads as stored_threads
from deprisk_desktop.store import vectors as stored_vectors
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import encoding, planning, prompting, summarising, teaching
from deprisk_desktop.study.schemes import find_scheme
from deprisk_desktop.summaries.writer import writing_with

RATINGS, ZERO_SHOT, SUMMARISE, TRAINED = "ratings", "zero-shot", "summarise", "trained"
SCORERS = {
    RATINGS: "The run’s ratings, accumulated", TRAINED: "Trained on this project’s truth",
    ZERO_SHOT: "Zero-shot", SUMMARISE: "Summarise, then classify",
}  # fmt: skip
FOLDS = 5
ROUNDS_AT_ONCE = 50
LONGEST_CONTEXT, LONGEST_ROUND, SUMMARY_TOKENS = 500, 6000, 260


@dataclass(frozen=True)
class Scorer:
    name: str = RATINGS
    model: str | None = None
    allow_unfit: bool = False

    def __post_init__(self) -> None:
        if self.name not in SCORERS or bool(self.model) != (self.name in (ZERO_SHOT, SUMMARISE)):
            raise DepRiskError(
                f"The scorer is {RATINGS} or {TRAINED} with no model, or {ZERO_SHOT} or {SUMMARISE} with one."
            )

    @property
    def title(self) -> str:
        return f"{SCORERS[self.name]}, by {self.model}" if self.model else SCORERS[self.name]


def from_ratings(rounds: Rounds) -> Scores:
    if not rounds.posts.measure.ordered:
        raise DepRiskError(f'"{rounds.posts.measure.title}" has options in no order. Choose another measure, or run.')
    return replay.accumulated(rounds, replay.distress(rounds.posts))


def from_language_model(project: Project, rounds: Rounds, scorer: Scorer, job: Job) -> tuple[Scores, bool]:
    """And whether the model is unfit. Scores are stored as they come, so it goes on where it stopped."""
    wording = tomllib.loads(shipped("resources", "prompts", "alerts.toml").read_text("utf-8"))
    model = summarising.language_model(scorer.model or "", job)
    instructions = f"{wording['classify']}\n\n{prompting.default_instructions()}"
    order = Order(
        "depression", model.name, prompting=Prompting(instructions=instructions), allow_unfit=scorer.allow_unfit
    )
    ends = np.flatnonzero(replay.round_ends(rounds, np.arange(len(rounds.row))))
    groups = {int(posts[-1]): posts.tolist() for posts in np.split(rounds.posts.post, ends + 1)[:-1]}
    with project.sole_writer():
        plan = planning.plan(project, order, job)
        key = hashlib.sha256(
            json.dumps([scorer.name, wording, model.sha256, plan.run.recipe["prompting"]]).encode()
        ).hexdigest()[:16]
        with project.reading() as db:
            done = stored.round_scores(db, key)
        waiting = [post for post in groups if post not in done]
        # One model is in memory at a time, so summaries are written and then read in turns.
        for turn in batched(waiting, ROUNDS_AT_ONCE if scorer.name == SUMMARISE else len(waiting) + 1, strict=False):
            texts: Iterator[str] = (_round_text(project, groups[post]) for post in turn)
            if scorer.name == SUMMARISE:
                job.report("Summarising the rounds", len(done), len(groups), "rounds")
                with writing_with(language_files.verified_path(model, job), job) as write:
                    texts = iter(
                        [
                            text
                            and "".join(
                                write(
                                    wording["summarise"].replace("{writing}", json.dumps(text, ensure_ascii=False)),
                                    SUMMARY_TOKENS,
                                )
                            )
                            for text in texts
                        ]
                    )
            batches = ((post, [text]) for post, text in zip(turn, texts, strict=True))
            with contextlib.closing(map_in_child(plan.rater, batches, job, threads=1)) as replies:
                for post, ((rating, _),) in replies:
                    done[post] = None if rating.probabilities is None else float(rating.probabilities[0])
                    with project.transaction() as db:
                        stored.add_round_scores(db, key, [(post, done[post])])
                    job.report("Scoring the rounds", len(done), len(groups), "rounds")
    weight = np.full(len(rounds.row), np.nan)
    weight[ends] = np.array([done[post] for post in groups], float)
    return replay.as_given(rounds, weight), plan.run.unfit


def from_truth(project: Project, rounds: Rounds, truth: np.ndarray, job: Job) -> Scores:
    """Someone with a truth is scored by a model that never saw them. The bar is where other controls' peaks lie."""
    scheme, rng, known = find_scheme(), np.random.default_rng(0), np.flatnonzero(~np.isnan(truth))
    teaching.read_missing(project, scheme, rounds.posts.post[rounds.posts.rated].tolist(), job)

    def vectors(row: int) -> tuple[np.ndarray, np.ndarray]:
        own = rounds.of_person(row)
        with project.reading() as db:
            found = stored_vectors.vectors_of(db, encoding.stored_kind(scheme), rounds.posts.post[own].tolist())
        return own.start + np.flatnonzero(np.isin(rounds.posts.post[own], list(found))), np.array(list(found.values()))

    taught = {}
    for number, row in enumerate(known.tolist()):
        job.report("Reading the people", number, len(known), "people")
        if len(read := vectors(row)[1]):
            taught[row] = person_model.examples(read, bool(truth[row]), rng)
    sides = [np.array([row for row in taught if truth[row] == side], int) for side in (0, 1)]
    if min(map(len, sides)) < FOLDS:
        raise DepRiskError(
            f"Training needs {FOLDS} positive people and {FOLDS} controls with posts. Import their truth."
        )
    fold = np.full(len(truth), FOLDS)  # the last model learns from everyone, and scores those with no truth
    for side in sides:
        fold[side] = folds_by(side, FOLDS)
    sums, seen = map(np.concatenate, zip(*taught.values(), strict=True))
    person, models = np.repeat(list(taught), [len(each) for _, each in taught.values()]), []
    for number in range(FOLDS + 1):
        job.report("Training", number, FOLDS + 1, "fits")
        rows = fold[person] != number
        models.append(person_model.PersonModel(sums[rows], seen[rows], person[rows], truth[person[rows]] > 0))

    (weight, odds), peaks = np.full((2, len(rounds.row)), np.nan), np.full(len(truth), -np.inf)
    for row in range(len(truth)):
        job.report("Scoring the people", row, len(truth), "people")
        places, read = vectors(row)
        if len(places):
            weight[places], odds[places] = models[fold[row]].read(read)
            peaks[row] = odds[places].max()

    def bar(rate: float) -> np.ndarray:
        others = [np.sort(peaks[sides[0][fold[sides[0]] != number]]) for number in range(FOLDS + 1)]
        return np.array([each[-max(1, int(rate * (len(each) + 1)))] for each in others])[fold] + 1e-9

    at = (readable := np.flatnonzero(~np.isnan(odds)))[replay.round_ends(rounds, readable)]
    return Scores(rounds, weight, at, sigmoid(odds[at]), odds[at], bar)


def _round_text(project: Project, posts: list[int]) -> str:
    """The subject's words, each under a quotation of what it answers."""
    with project.reading() as db:
        conversation, texts = stored_threads.conversation_of(db, posts[0]), stored_posts.texts(db, posts)
    turns, parents = {turn.name: turn for _, turn in conversation}, {own: turn.parent for own, turn in conversation}
    parts = []
    for post, text in zip(posts, texts, strict=True):
        if text.strip() and (parent := turns.get(parents.get(post) or "")) and parent.speaker and parent.text:
            parts.append(f"> {shortened(parent.text, LONGEST_CONTEXT)}")
        parts.append(text)
    return "\n\n".join(parts)[:LONGEST_ROUND].strip()
