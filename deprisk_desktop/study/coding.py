"""What a person works through, card by card: a sample, a practice round, or disagreements to settle."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.posts import post_name
from deprisk_desktop.domain.ratings import IMPORTED, Run
from deprisk_desktop.domain.samples import Card, Code
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.raters.probes import probe_answers, probe_texts
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store import samples as stored
from deprisk_desktop.store import specimens
from deprisk_desktop.store.project import Project
from deprisk_desktop.study.browsing import read_post, read_results
from deprisk_desktop.study.runs import list_runs
from deprisk_desktop.study.sampling import Queue
from deprisk_desktop.study.schemes import is_built_in

PRACTICE_POSTS = 10


class Remark(NamedTuple):
    about: str
    coder: str
    flag: str
    note: str


class Session(ABC):
    """The items before `place` are done."""

    title: str
    scheme: Scheme
    items: list[int]
    place = 0

    @abstractmethod
    def card(self, item: int) -> Card: ...

    @abstractmethod
    def save(self, item: int, code: Code | None) -> None:
        """None takes its code back."""


class Coding(Session):
    """It shows the text alone: no author, date, community or other rating."""

    def __init__(self, project: Project, run: Run, posts: list[int], done: int, title: str) -> None:
        self._project, self._run = project, run
        self.title, self.scheme, self.items, self.place = title, run.scheme, posts, done

    @classmethod
    def of(cls, project: Project, queue: Queue) -> Coding:
        with project.reading() as db:
            rows = stored.queue(db, queue.run, queue.sample)
        title = f"{queue.coder}, {queue.sample.name}"
        return cls(project, queue.run, [post for post, _ in rows], sum(done for _, done in rows), title)

    def card(self, item: int) -> Card:
        return Card(read_post(self._project, None, item).text)

    def save(self, item: int, code: Code | None) -> None:
        with self._project.brief_transaction() as db:
            if code:
                stored.set_code(db, self._run, item, code)
            else:
                stored.clear_code(db, self._run, item)
                self._project.renew()


class Settling(Coding):
    """A person's answers go into the raters' ensemble, in place of its rule's."""

    def __init__(self, project: Project, ensemble: Run, posts: list[int]) -> None:
        super().__init__(project, ensemble, posts, 0, f"Settling into “{ensemble.name}”")
        self._raters = [run for run in list_runs(project) if run.id in ensemble.members]

    def card(self, item: int) -> Card:
        said = (f"{run.title}\n{read_post(self._project, run, item).rating.say(run.scheme)}" for run in self._raters)
        return Card(super().card(item).text, "\n\n".join(said))


class Practice(Session):
    """On posts that people have labelled and no sample holds or, failing those, on invented ones. Nothing is stored."""

    def __init__(self, project: Project, queue: Queue) -> None:
        self.scheme, rng = queue.run.scheme, np.random.default_rng()
        self.title, texts, keys = (
            "Practice, on invented posts with model-written answers",
            list[str](),
            np.empty((0, 0)),
        )
        if all(is_built_in(question, self.scheme) for question in self.scheme.questions):
            texts, keys = probe_texts(self.scheme), probe_answers(self.scheme)
        for run in list_runs(project):
            if run.recipe["rater"] == IMPORTED and run.scheme.asks_the_same_as(self.scheme):
                gold = read_results(project, run)
                with project.reading() as db:
                    rows = np.flatnonzero(gold.answered & ~np.isin(gold.post, stored.drawn_for(db)))
                    if len(rows := rng.permutation(rows)[:PRACTICE_POSTS]) and (
                        len(rows) == PRACTICE_POSTS or not texts
                    ):
                        texts, keys = stored_posts.texts(db, gold.post[rows].tolist()), gold.answers[rows]
                        self.title = f"Practice, against “{run.name}”"
        if not texts:
            raise DepRiskError(
                "Practice needs right answers. Import a few posts with a column of this codebook's labels."
            )
        self._cards = [Card(text, key=key) for text, key in zip(texts, keys, strict=True) if not np.isnan(key).all()]
        self.items = rng.permutation(len(self._cards))[:PRACTICE_POSTS].tolist()

    def card(self, item: int) -> Card:
        return self._cards[item]

    def save(self, item: int, code: Code | None) -> None:
        pass


def feedback(scheme: Scheme, answers: np.ndarray | None, key: np.ndarray) -> str:
    wrong = [
        f"{question.title} should be {question.say(right)}. {question.definition}"
        for number, (question, right) in enumerate(zip(scheme.questions, key.tolist(), strict=True))
        if not np.isnan(right) and (answers is None or answers[number] != right)
    ]
    return "\n".join(wrong) or "That agrees."


def remarks(project: Project) -> list[Remark]:
    """Coders' notes and flags, for their supervisor. The flagged come first."""
    with project.reading() as db:
        names = {run.id: run.name for run in stored_runs.all_runs(db)}
        said = [(post_name(each.post), names[each.run], each.flagged, each.note) for each in stored.notes(db)]
        said += [(f"summary {number}", coder, flag, note) for number, coder, _, note, flag in specimens.verdicts(db)]
    return [Remark(about, coder, "flagged" * flag, note) for about, coder, flag, note in said if flag or note]
