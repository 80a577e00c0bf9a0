"""Read results: a whole run as columns, a search, or one post with its evidence."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from deprisk_desktop.analysis import change
from deprisk_desktop.domain import mind
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.measures import Measure, measures_of
from deprisk_desktop.domain.posts import Turn
from deprisk_desktop.domain.ratings import CAUSES, NOT_LABELLED, NOT_SELECTED, TIED, Rating, Run
from deprisk_desktop.domain.results import Names, Results
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.domain.wording import shortened
from deprisk_desktop.raters import ensemble
from deprisk_desktop.store import changes as stored_changes
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store import threads as stored_threads
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import choosing
from deprisk_desktop.study.runs import companion_of, list_runs
from deprisk_desktop.study.schemes import find_scheme

_COLUMNS = stored_posts.COLUMNS.names or ()


class _Read(NamedTuple):
    results: Results
    last_rating: int
    members: list[Results]


class ResultsReader:
    """Keeps what it has read, so that following a running job costs only the new rows. For one thread."""

    def __init__(self, project: Project, only: Results | None = None) -> None:
        """With `only`, some of one person's posts, it reads that person's whole timeline and nothing else."""
        self._project, self._only = project, only
        self._columns: dict[str, Any] = {}
        self._names = Names({}, {}, {})
        self._kept: dict[int | None, _Read] = {}
        self._generation: int | None = -1

    def read(self, run: Run | None) -> Results:
        """The posts in import order, with the run's ratings as they now stand."""
        with self._project.reading() as db:
            if (generation := self._project.setting("generation")) != self._generation:
                one, posts, self._generation, self._kept = self._only, stored_posts.columns(db), generation, {}
                posts = posts[posts["person"] == one.person[0]] if one else posts
                self._columns = {name: np.ascontiguousarray(posts[name]) for name in _COLUMNS}
                self._names = one.names if one else stored_posts.names(db, posts)
            earlier, self._kept = self._kept, {}
            return self._read(db, run, earlier)

    def _read(self, db: Any, run: Run | None, earlier: dict[int | None, _Read]) -> Results:
        members, key = [self._read(db, member, earlier) for member in members_of(db, run)], run.id if run else None
        known = earlier.get(key)
        known = known if known and known.results.run == run and known.members == members else None
        after, only = known.last_rating if known else 0, self._columns["post"].tolist() if self._only else None
        parts = stored_runs.rating_columns(db, run, after, only) if run else iter(())
        if not (first := list(islice(parts, 1))) and known:
            return self._kept.setdefault(key, known).results  # with all that has been worked out from it
        results = self._blank(db, run)
        if known:
            for name in ("answers", "probabilities", "not_rated"):
                getattr(results, name)[:] = getattr(known.results, name)
        elif members:  # worked out on reading, so that it follows them; what a person settled goes on top
            _combine(members, results)
        for last, part in chain(first, parts):
            rows, after = np.searchsorted(results.post, part["post"]), last
            results.answers[rows], results.probabilities[rows] = part["answers"], part["probabilities"]
            results.not_rated[rows] = np.array(CAUSES, object)[part["cause"]]
        if run and run.scheme.is_mind:
            results = with_changes(results, stored_changes.marks_of(db, run) if run.holds_changes else None)
        self._kept[key] = _Read(results, after, members)
        return results

    def _blank(self, db: Any, run: Run | None) -> Results:
        scheme, posts = run.scheme if run else find_scheme(), len(self._columns["post"])
        not_rated = np.empty(posts, object)
        not_rated.fill(run.untouched if run else NOT_LABELLED)
        if run and not run.whole:
            not_rated[~choosing.selected(db, run, self._columns, self._names)] = NOT_SELECTED
        return Results(
            run,
            scheme,
            measures_of(scheme)[0],
            self._names,
            answers=np.full((posts, len(scheme.questions)), np.nan, np.float32),
            probabilities=np.full((posts, len(scheme.labels)), np.nan, np.float32),
            not_rated=not_rated,
            **self._columns,
        )


def _combine(members: list[Results], into: Results) -> None:
    assert into.run
    given, chances = (np.array([getattr(each, name) for each in members]) for name in ("answers", "probabilities"))
    rows = np.flatnonzero(_enough([each.answered for each in members], [each.run for each in members]))
    into.answers[rows], into.probabilities[rows] = ensemble.combine(
        into.scheme, into.run.recipe["rule"], given[:, rows], chances[:, rows]
    )
    into.not_rated[rows] = np.where(np.isnan(into.answers[rows]).all(axis=1), TIED, "")


def states_and_measure(project: Project, timeline: Results) -> tuple[Results | None, Results | None]:
    """Some of a person's posts, as a run of self-states and a run of another scheme have them. One is the given."""
    beside = None
    if run := companion_of(list_runs(project), timeline.run):
        whole = ResultsReader(project, timeline).read(run)
        if np.isin(timeline.post, whole.post).all():  # a view may still show posts that have just been removed
            beside = whole.take(np.searchsorted(whole.post, timeline.post))
    return (timeline, beside) if timeline.scheme.is_mind else (beside, timeline)


def members_of(db: Any, run: Run | None) -> list[Run]:
    return [each for each in stored_runs.all_runs(db) if each.id in run.members] if run and run.members else []


def _enough(answered: Sequence[Any], members: Sequence[Run | None]) -> np.ndarray:
    """An ensemble needs two ratings of a post, or a person's."""
    return sum(
        each * (1 if run and run.by_model else 2) for each, run in zip(answered, members, strict=True)
    ) > np.ones(1)


def _rating_of(db: Any, run: Run, post: int) -> Rating | None:
    if (own := stored_runs.rating_of(db, run, post)) or not (members := members_of(db, run)):
        return own
    ratings = [_rating_of(db, member, post) or Rating() for member in members]
    if not _enough([rating.answers is not None for rating in ratings], members):
        return None
    given, none = [rating for rating in ratings if rating.answers is not None], np.full(len(run.scheme.labels), np.nan)
    chances = np.array([[none if rating.probabilities is None else rating.probabilities] for rating in given])
    (answers,), (joined,) = ensemble.combine(
        run.scheme, run.recipe["rule"], np.array([[r.answers] for r in given]), chances
    )
    evidence = {
        name: rating.evidence[name]
        for rating in given
        for name, same in zip(run.scheme.names, rating.answers == answers, strict=True)
        if same and name in rating.evidence
    }
    return Rating(not_rated=TIED) if np.isnan(answers).all() else Rating(answers, joined, evidence)


def with_changes(whole: Results, marks: np.ndarray | None = None) -> Results:
    """From stored marks, or else by the rule. These must be whole timelines: a filter comes after."""

    @functools.lru_cache(4)
    def among(person: int | None) -> tuple[np.ndarray, np.ndarray]:
        own = whole if person is None else whole.take(whole.person == person)
        return own.post, _changes_in(own, marks)

    def changes_of(part: Results) -> np.ndarray:
        one = len(part) and (part.person == part.person[0]).all()
        posts, changes = among(int(part.person[0]) if one else None)
        return changes[np.searchsorted(posts, part.post)]

    return replace(whole, changes_of=changes_of)


def _changes_in(results: Results, marks: np.ndarray | None) -> np.ndarray:
    order, changes = results.timeline_order(), np.full((len(results), len(mind.CHANGES)), np.nan, np.float32)
    answers, person = results.answers[order], results.person[order]
    if marks is None:
        changes[order] = change.moments_of_change(answers, person, noisy=bool(results.run and results.run.by_model))
    else:
        marks = marks[np.isin(marks["post"], results.post)]
        changes[np.searchsorted(results.post, marks["post"])] = np.column_stack([marks[name] for name in mind.CHANGES])
        changes[order] = change.directed(changes[order], answers[:, mind.WELLBEING], person)
    return changes


@dataclass(frozen=True)
class ShownPost:
    text: str
    rating: Rating
    conversation: str = ""  # in which it was written


def read_results(project: Project, run: Run | None) -> Results:
    return ResultsReader(project).read(run)


def find_post(project: Project, name: str) -> int:
    """By its id in an export."""
    number = name.removeprefix("post-")
    with project.reading() as db:
        if number.isdecimal() and stored_posts.texts(db, [int(number)], characters=1):
            return int(number)
    raise DepRiskError(f'There is no post "{name}". Give an id from the first column of an export, such as post-17.')


def read_post(project: Project, run: Run | None, post: int) -> ShownPost:
    with project.reading() as db:
        rating = _rating_of(db, run, post) if run else None
        text = "".join(stored_posts.texts(db, [post]))  # a view may still show one that has just been removed
        turns = stored_threads.conversation_of(db, post)
    return ShownPost(text, rating or Rating(not_rated=run.untouched if run else NOT_LABELLED), _laid_out(turns, post))


def _laid_out(turns: list[tuple[int | None, Turn]], post: int) -> str:
    """Each reply under what it answers."""
    names, replies, lines = {turn.name for _, turn in turns}, defaultdict(list), list[str]()
    for own, turn in reversed(turns):
        replies[turn.parent if turn.parent in names and turn.parent != turn.name else None].append((own, turn))
    stack = [(0, each) for each in replies.pop(None, ())]
    while stack:
        depth, (own, turn) = stack.pop()
        who = "▶ This post" if own == post else f"Other {turn.speaker}" if turn.speaker else "The subject"
        lines.append(f"{'    ' * min(depth, 6)}{who}: {shortened(turn.text, 80 if own == post else 1500)}")
        stack += [(depth + 1, each) for each in replies.pop(turn.name, ())]
    return "\n".join(lines)


def measured_by(results: Results, question: str | None) -> Results:
    """With that question as the measure in place of the scheme's default."""
    return results if question is None else replace(results, measure=measure_of(results.scheme, question))


def measure_of(scheme: Scheme, question: str | None) -> Measure:
    if question is not None and question not in scheme.names:
        raise DepRiskError(f'The run has no question "{question}". Choose from: {", ".join(scheme.names)}.')
    return next(m for m in measures_of(scheme) if question is None or m.question == scheme.names.index(question))


def opening(project: Project, post: int) -> str:
    """The start of a post, on one line."""
    with project.reading() as db:
        return " ".join("".join(stored_posts.texts(db, [post], characters=240)).split())


def search(project: Project, query: str) -> np.ndarray:
    with project.reading() as db:
        return stored_posts.search(db, query)
