"""Draw samples for people to code, and work out whom their codes can speak for."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from deprisk_desktop.analysis.units import grouping_by
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.orders import Scope
from deprisk_desktop.domain.ratings import PERSON, Run
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.samples import BAND, CHOSEN, RANDOM, RISK, Sample, SampleOrder, checked_name
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store import samples as stored
from deprisk_desktop.store.project import Project
from deprisk_desktop.study.runs import unused_name

PROGRESS_HEADINGS = ("Sample", "Coder", "Codebook", "Coded", "Of", "Flagged")


@dataclass(frozen=True)
class Queue:
    """One coder's part of one sample."""

    sample: Sample
    run: Run
    posts: int
    coded: int
    flagged: int

    @property
    def coder(self) -> str:
        return self.run.recipe["coder"]

    def row(self) -> tuple[str, ...]:
        figures = (f"{number:,}" for number in (self.coded, self.posts, self.flagged))
        return self.sample.name, self.coder, self.run.scheme.name, *figures


class Weights(NamedTuple):
    """By post."""

    framed: np.ndarray  # whether the random samples speak for it
    weight: np.ndarray  # the posts that it stands for; 0 unless it was drawn at random and coded


def draw(project: Project, results: Results, scheme: Scheme, order: SampleOrder, scope: Scope) -> Sample:
    """From these results' posts, which have passed the scope. A second random sample adds to the first."""
    coders = list(dict.fromkeys(checked_name(coder, "A coder") for coder in order.coders))
    if not coders:
        raise DepRiskError("A sample needs a coder. Give one or more names.")
    if (order.purpose in CHOSEN or order.strata == BAND) and not (results.run and results.rated.any()):
        raise DepRiskError("That needs a model's ratings to choose by. Label the posts first, or draw at random.")
    with project.brief_transaction() as db:
        runs = [coder_run(db, coder, scheme) for coder in coders]
        free = ~np.isin(results.post, _taken(db, scheme, order.purpose))
        strata = _strata(results, order.strata)
        if order.purpose in CHOSEN:
            rows = _chosen(results, np.flatnonzero(free & results.rated), order.purpose)[: order.size]
        else:
            rows = stratified(strata * free, order.size, order.seed)
        if not len(rows):
            raise DepRiskError("No post is left to draw. Widen the filters, or import more posts.")
        design = {"seed": order.seed, "strata": order.strata, "scheme": scheme.name, "filter": scope.to_dict()}
        sample = keep(db, order.name, order.purpose, design, results, rows, strata)
        shared = np.diff(np.ceil(np.arange(len(rows) + 1) * order.overlap - 1e-9)) > 0  # spread along the order
        turn = (~shared).cumsum() % len(runs)
        for number, run in enumerate(runs):
            stored.assign(db, run, sample, results.post[rows[shared | (turn == number)]].tolist())
    return sample


def keep(
    db: Any, name: str | None, purpose: str, design: dict[str, Any], results: Results,
    rows: np.ndarray, strata: np.ndarray,
) -> Sample:  # fmt: skip
    """A coder sees its name, so by default that does not say what the model made of the posts."""
    taken = [sample.name for sample in stored.all_samples(db)]
    if (
        name := checked_name(name or unused_name("queue" if purpose in CHOSEN else purpose, taken), "A sample")
    ) in taken:
        raise DepRiskError(f'There is a sample called "{name}" already. Choose another name.')
    frame = np.zeros(results.post.max() + 1, int)
    frame[results.post] = strata
    return stored.add_sample(db, name, purpose, design, results.post[rows].tolist(), frame)


def stratified(strata: np.ndarray, size: int, seed: int, most_each: int | None = None) -> np.ndarray:
    """Rows in a random order: as many from each stratum above 0, while it lasts."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.flatnonzero(strata))
    order = np.argsort(strata[rows], kind="stable")
    turn = np.empty(len(rows), int)
    turn[order] = np.arange(len(rows)) - np.searchsorted(strata[rows][order], strata[rows][order])
    first = np.argsort(turn, kind="stable")[:size]
    return rng.permutation(rows[first[turn[first] < (most_each or size)]])


def add_coder(project: Project, sample_name: str, coder: str, scheme: Scheme) -> None:
    """They get all of its posts."""
    with project.brief_transaction() as db:
        sample = find_sample(db, sample_name)
        run = coder_run(db, checked_name(coder, "A coder"), scheme)
        stored.assign(db, run, sample, stored.posts_of(db, sample).tolist())


def coder_run(db: Any, coder: str, scheme: Scheme) -> Run:
    """All of one person's codes for one codebook."""
    runs = stored_runs.all_runs(db)
    for run in runs:
        if run.recipe.get("coder", "").casefold() == coder.casefold() and run.scheme == scheme:
            return run
    taken = [run.name for run in runs]
    name = unused_name(f"{coder}-{scheme.name}" if coder in taken else coder, taken)
    return stored_runs.add_run(db, name, scheme, {"rater": PERSON, "coder": coder})


def samples(project: Project) -> list[Sample]:
    with project.reading() as db:
        return stored.all_samples(db)


def find_sample(db: Any, name: str) -> Sample:
    if name not in (known := {sample.name: sample for sample in stored.all_samples(db)}):
        raise DepRiskError(f'There is no sample "{name}". This project has: {", ".join(known) or "none"}.')
    return known[name]


def queues(project: Project) -> list[Queue]:
    with project.reading() as db:
        drawn = {sample.id: sample for sample in stored.all_samples(db)}
        runs = {run.id: run for run in stored_runs.all_runs(db)}
        return [Queue(drawn[sample], runs[run], *counts) for sample, run, *counts in stored.progress(db)]


def find_queue(project: Project, coder: str, sample: str | None) -> Queue:
    """By default their latest."""
    known = queues(project)
    if found := [q for q in known if q.coder.casefold() == coder.casefold() and sample in (None, q.sample.name)]:
        return found[-1]
    listed = ", ".join(f"{queue.coder} in {queue.sample.name}" for queue in known) or "none; draw a sample first"
    raise DepRiskError(f"That coder has no such sample. This project has: {listed}.")


def weights(db: Any, scheme: Scheme, posts: np.ndarray, coded: np.ndarray) -> Weights:
    """`posts` are all the project's. A post's chance is the share of its stratum that has been coded so far."""
    chance, counted = np.zeros(len(posts)), np.zeros(len(posts), bool)
    alike = {run.id for run in stored_runs.all_runs(db) if run.scheme.asks_the_same_as(scheme)}
    own = {sample for sample, run, _, done, _ in stored.progress(db) if run in alike and done}
    chosen = np.isin(posts, stored.drawn_for(db, *CHOSEN))
    for sample in (each for each in stored.all_samples(db) if each.purpose == RANDOM and each.id in own):
        rows, strata = np.searchsorted(posts, stored.posts_of(db, sample)), stored.strata_of(db, sample, posts)
        # One that was coded earlier for being chosen counts only when the coders have come to its place.
        ahead = np.flatnonzero(coded[rows] & ~chosen[rows]).max(initial=-1) + 1
        rows = rows if (coded | chosen)[rows].all() else rows[:ahead]
        counted[rows := rows[coded[rows]]] = True
        sizes = np.bincount(strata)
        chance += np.where(strata, (np.bincount(strata[rows], minlength=len(sizes)) / sizes.clip(1))[strata], 0)
    return Weights(chance > 0, np.where(counted, 1 / chance.clip(1e-12, 1), 0))


def _taken(db: Any, scheme: Scheme, purpose: str) -> np.ndarray:
    """A random sample must be free to take a chosen post, or it would be biased."""
    earlier = (s for s in stored.all_samples(db) if s.design.get("scheme") == scheme.name)
    posts = (stored.posts_of(db, s) for s in earlier if purpose in CHOSEN or s.purpose == RANDOM)
    return np.concatenate([np.empty(0, int), *posts])


def _strata(results: Results, by: str | None) -> np.ndarray:
    if by is None:
        return np.ones(len(results), int)
    return results.band + 1 if by == BAND else grouping_by(results, by).group + 2


def _chosen(results: Results, rows: np.ndarray, purpose: str) -> np.ndarray:
    """The best first: a flag before any score; or the most doubt, with one of any copies."""
    chances = np.nan_to_num(results.probabilities[rows]).astype(float)
    if purpose == RISK:
        flags = [results.scheme.questions[label.question].flag for label in results.scheme.labels]
        gravity = results.gravity[rows] + chances[:, flags].sum(axis=1) / 4
        merit = gravity + (results.measure.highest - results.measure.lowest) * results.flagged[rows]
    elif not chances.any():
        raise DepRiskError("That run has no probabilities, so nothing shows where it is unsure. Choose a model's run.")
    else:
        merit = (chances * (1 - chances)).sum(axis=1)
    order = np.argsort(-merit, kind="stable")
    if purpose != RISK:
        order = order[np.sort(np.unique(merit[order], return_index=True)[1])]
    return rows[order]
