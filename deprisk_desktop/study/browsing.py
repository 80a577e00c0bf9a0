"""Read results: a whole run as columns, a search, or one post with its evidence."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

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
from deprisk_desktop.study.schemes import find_scheme


class ResultsReader:
    """Keeps what it has read, so that following a running job costs only the new rows. For one thread."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._posts = np.empty(0, stored_posts.COLUMNS)
        self._names = Names({}, {}, {})
        self._last: Results | None = None
        self._last_rating = 0
        self._generation: int | None = -1

    def read(self, run: Run | None) -> Results:
        """Every post, in import order, with the run's ratings as they now stand."""
        scheme = run.scheme if run else find_scheme()
        with self._project.reading() as db:
            members = [self.read(member) for member in members_of(db, run)]
            if (generation := self._project.setting("generation")) != self._generation:
                self._posts, self._generation, self._last = stored_posts.columns(db), generation, None
                self._names = stored_posts.names(db, self._posts)
            answers, probabilities = (
                np.full((len(self._posts), len(each)), np.nan, np.float32) for each in (scheme.questions, scheme.labels)
            )
            not_rated = np.empty(len(self._posts), object)
            not_rated.fill(run.untouched if run else NOT_LABELLED)
            if run and not run.whole:
                not_rated[~choosing.selected(db, run, self._posts, self._names)] = NOT_SELECTED
            last_rating = 0
            if run and members:  # worked out on reading, so that it follows them; what a person settled goes on top
                given, chances = (
                    np.array([getattr(each, name) for each in members]) for name in ("answers", "probabilities")
                )
                rows = np.flatnonzero(_enough([each.answered for each in members], [each.run for each in members]))
                answers[rows], probabilities[rows] = ensemble.combine(
                    scheme, run.recipe["rule"], given[:, rows], chances[:, rows]
                )
                not_rated[rows] = np.where(np.isnan(answers[rows]).all(axis=1), TIED, "")
            elif self._last is not None and self._last.run == run:
                known, last_rating = len(self._last), self._last_rating
                answers[:known], probabilities[:known] = self._last.answers, self._last.probabilities
                not_rated[:known] = self._last.not_rated
            columns = {name: np.ascontiguousarray(self._posts[name]) for name in stored_posts.COLUMNS.names or ()}
            for last_id, part in stored_runs.rating_columns(db, run, last_rating) if run else ():
                rows, last_rating = np.searchsorted(columns["post"], part["post"]), last_id
                answers[rows], probabilities[rows] = part["answers"], part["probabilities"]
                not_rated[rows] = np.array(CAUSES, object)[part["cause"]]
            marks = stored_changes.marks_of(db, run) if run and run.holds_changes else None
        columns |= {"answers": answers, "probabilities": probabilities, "not_rated": not_rated}
        results = Results(run, scheme, measures_of(scheme)[0], self._names, changes=answers[:, :0], **columns)
        if run and scheme.is_mind:
            last = self._last
            same = (
                not members
                and last is not None
                and (last.run, len(last), self._last_rating) == (run, len(results), last_rating)
            )
            results = replace(
                results, changes=last.changes if last and same and marks is None else changes_in(results, marks)
            )
        self._last, self._last_rating = results, last_rating
        return results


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


def changes_in(results: Results, marks: np.ndarray | None = None) -> np.ndarray:
    """From stored marks, or else by the rule. These must be whole timelines: a filter comes after."""
    order, changes = results.timeline_order(), np.full((len(results), len(mind.CHANGES)), np.nan, np.float32)
    answers, person = results.answers[order], results.person[order]
    if marks is None:
        changes[order] = change.moments_of_change(answers, person, noisy=bool(results.run and results.run.by_model))
    else:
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
