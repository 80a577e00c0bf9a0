"""Compare ways of summarising: set their summaries aside, rate them blind, and measure how alike they are."""

import functools
import re
import zlib
from collections import Counter, defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np

from deprisk_desktop.analysis import diversity
from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.participants import account_key
from deprisk_desktop.domain.posts import iso_day
from deprisk_desktop.domain.samples import Card, Code, checked_name
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.domain.summaries import KINDS, LONGEST_EDIT, Statement
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.importers.summaries import read_summaries
from deprisk_desktop.inference.worker import call_in_child
from deprisk_desktop.library import starter_files
from deprisk_desktop.library.catalogue import starter
from deprisk_desktop.locations import shipped
from deprisk_desktop.raters.encoder_rater import mean_vectors
from deprisk_desktop.reports.figures import Chart
from deprisk_desktop.reports.summary_charts import diversity_charts, verdict_charts
from deprisk_desktop.store import participants as stored_participants
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import specimens as stored
from deprisk_desktop.store import summaries as stored_summaries
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import audit, encoding
from deprisk_desktop.study.browsing import read_results
from deprisk_desktop.study.coding import Session
from deprisk_desktop.study.schemes import read_scheme

BY_PEOPLE = "Written by people"
MOST_MEASURED_PEOPLE = 60
MOST_SHOWN_CHARACTERS = 300_000
NOTHING = "There are no summaries to compare. Write some (`deprisk summarise`), or import those that people wrote."


def specimens(project: Project) -> list[stored.Specimen]:
    """Each stored summary of a whole timeline joins them. A rated text then stays as it was rated."""
    with project.brief_transaction() as db:
        for person in stored.summarised_people(db):
            latest = {
                s.method: s for s in reversed(stored_summaries.summaries_of(db, person)) if s.scope == "all posts"
            }
            for method, summary in latest.items():
                name = f"{KINDS[method.kind]}, {method.title}"
                for title, statements in ((name, summary.statements), (f"{name}, edited", summary.edited)):
                    if statements:
                        stored.add(db, person, title, _uncited(statements))
        return stored.all_specimens(db)


def import_written(project: Project, path: Path) -> list[str]:
    """Returns what happened, in sentences."""
    added, skipped = 0, defaultdict[str, list[int]](list)
    with project.transaction() as db:
        names, seen = stored_participants.people_by_name(db), set[tuple[int, str]]()
        for row, author, method, text in read_summaries(path):
            person = names.get(author) or names.get(account_key(author))
            if person is None or not 0 < len(text) <= LONGEST_EDIT:
                skipped["it matches no author" if person is None else "its summary is empty or too long"].append(row)
            elif (key := (person, method or BY_PEOPLE)) in seen or not stored.add(db, *key, text):
                skipped["that person has one by this method already"].append(row)
            else:
                added += 1
                seen.add(key)
        audit.record(project, "import", counted(added, "summary", "summaries"), path)
    lines = (f"Skipped, as {cause}: row {', '.join(map(str, rows))}." for cause, rows in skipped.items())
    return [f"Imported {counted(added, 'summary', 'summaries')}.", *lines]


class Judging(Session):
    """People come in a shuffled order, and so do each one's summaries. Nothing says how one was written."""

    def __init__(self, project: Project, coder: str) -> None:
        self._project, self._coder = project, checked_name(coder, "A rater").casefold()
        self.title, self.scheme = f"{coder.strip()}, rating summaries", criteria()
        self._specimens = {each.id: each for each in specimens(project)}
        if not self._specimens:
            raise DepRiskError(NOTHING)
        with project.reading() as db:
            done = [number for number, by, *_ in stored.verdicts(db) if by == self._coder]
        self._results, seed = read_results(project, None), zlib.crc32(self._coder.encode())
        methods = np.bincount([each.person for each in self._specimens.values()])

        def turn(number: int) -> tuple[float, ...]:
            person = self._specimens[number].person
            chances = (np.random.default_rng([seed, *key]).random() for key in ((0, person), (1, number)))
            return -float(methods[person]), *chances  # those with most to compare come first

        self.items, self.place = done + sorted(self._specimens.keys() - done, key=turn), len(done)

    def card(self, item: int) -> Card:
        own = self._results.timeline_of(self._specimens[item].person)
        with self._project.reading() as db:
            texts = stored_posts.texts(db, own.post.tolist())
        posts = (
            f"{iso_day(time) or f'Post {n}'}\n{text}"
            for n, (time, text) in enumerate(zip(own.time, texts, strict=True), 1)
        )
        beside = "\n\n".join(posts)
        cut = "\n\n(The rest of their posts is in People.)" * (len(beside) > MOST_SHOWN_CHARACTERS)
        return Card(self._specimens[item].text, beside[:MOST_SHOWN_CHARACTERS] + cut)

    def save(self, item: int, code: Code | None) -> None:
        with self._project.brief_transaction() as db:
            stored.set_verdict(db, item, self._coder, code)


@functools.cache
def criteria() -> Scheme:
    return read_scheme(shipped("resources", "summary_criteria.toml"))


def charts(project: Project, job: Job) -> dict[str, Chart]:
    """Semantic likeness needs the starter model, and is left out if that is not here."""
    if not (listed := specimens(project)):
        raise DepRiskError(NOTHING)
    by_method, scores = defaultdict[str, dict[int, stored.Specimen]](dict), defaultdict(list)
    for each in listed:
        by_method[each.method][each.person] = each
    with project.reading() as db:
        verdicts = [(number, coder, given) for number, coder, given, *_ in stored.verdicts(db) if given]
    for number, _, given in verdicts:
        scores[number].append(given)
    rated = {
        method: {person: np.mean(scores[each.id], axis=0) for person, each in own.items() if each.id in scores}
        for method, own in by_method.items()
    }
    titles, raters = [q.title for q in criteria().questions], len({coder for _, coder, _ in verdicts})
    found = verdict_charts({method: own for method, own in rated.items() if own}, titles, raters) if verdicts else {}

    methods, shared = list[str](), set[int]()  # the widest-used methods that still have people in common
    for method in sorted(by_method, key=lambda method: -len(by_method[method])):
        if len(both := by_method[method].keys() & (shared or by_method[method])) > 2:
            methods, shared = [*methods, method], both
    if methods:
        job.report("Measuring the summaries")
        people = np.random.default_rng(0).permutation(sorted(shared))[:MOST_MEASURED_PEOPLE].tolist()
        texts = [by_method[method][person].text for method in methods for person in people]
        found |= diversity_charts(methods, _semantic(texts, job) | diversity.rouge_matrices(texts))
    if not found:
        raise DepRiskError("Rate the summaries in Review, or write them for three or more people.")
    return found


def charts_if_compared(project: Project, job: Job) -> dict[str, Chart]:
    """None, unless someone has set summaries aside to compare them."""
    with project.reading() as db:
        methods = Counter(each.method for each in stored.all_specimens(db))
        begun = stored.verdicts(db) or max(methods.values(), default=0) > 2
    return charts(project, job) if begun else {}


def _semantic(texts: list[str], job: Job) -> dict[str, np.ndarray]:
    if starter_files.missing_bytes(starter()):
        return {}
    gguf = starter_files.install(starter(), encoding.weight_type_here(job), job)
    return {diversity.SEMANTIC: diversity.cosines(call_in_child(functools.partial(mean_vectors, gguf, texts), job))}


def _uncited(statements: tuple[Statement, ...]) -> str:
    """Citations would tell a rater that a program wrote it."""
    parts = (" ".join(s.text for s in group) for _, group in groupby(statements, lambda statement: statement.part))
    return re.sub(r" ?\(?post-\d+\)?", "", "\n\n".join(parts))
