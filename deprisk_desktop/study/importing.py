"""Bring files of posts into a project: all of them or, on any failure, none. And take an import out again."""

import contextlib
import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError, NoPostsError, UnreadableFileError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.posts import IncomingPost, Item, PostSequence, RowProblem, Thread, Truth
from deprisk_desktop.domain.ratings import Rating, Run
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.importers.cells import as_text
from deprisk_desktop.importers.columns import Columns
from deprisk_desktop.importers.diary import Diary
from deprisk_desktop.importers.files import SUFFIXES, InFile, files_under, printable
from deprisk_desktop.importers.formats import worth_reading
from deprisk_desktop.importers.layout import Layout
from deprisk_desktop.importers.other_columns import privacy_of
from deprisk_desktop.store import changes as stored_changes
from deprisk_desktop.store import erasure
from deprisk_desktop.store import imports as stored_imports
from deprisk_desktop.store import participants as stored_participants
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store import threads as stored_threads
from deprisk_desktop.store.imports import ImportRecord
from deprisk_desktop.store.intake import ID_TAKEN, Intake
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import audit
from deprisk_desktop.study.reading import ImportOptions, Reading, Sieve

__all__ = ["SUFFIXES", "ImportOptions", "ImportRecord"]

PREVIEW_POSTS = 50
PREVIEW_ROWS = 50_000  # that are looked through for them
ROWS_PER_REPORT = 5000
SHOWN_ROWS = 5
HISTORY_HEADINGS = ("Import", "When (UTC)", "Datasets", "Files", "Posts", "Skipped rows")
LABELS_DIFFER = "its labels differ from those imported before, which were kept"


@dataclass
class ImportReport:
    number: int
    source: str
    datasets: dict[str, None] = field(default_factory=dict)
    readings: dict[str, None] = field(default_factory=dict)  # each format, or each table's columns, in words
    passed_over: list[str] = field(default_factory=list)
    added: int = 0
    others: Counter[str] = field(default_factory=Counter)  # sequences and truth labels
    problems: Counter[tuple[str, bool]] = field(default_factory=Counter)  # by cause, and whether it was skipped
    first_rows: dict[str, list[str]] = field(default_factory=dict)
    labelled: Counter[str] = field(default_factory=Counter)  # by run

    def lines(self) -> list[str]:
        names = ", ".join(f'"{name}"' for name in islice(self.datasets, SHOWN_ROWS)) + ", …" * (
            len(self.datasets) > SHOWN_ROWS
        )
        into = f"the dataset{'s' * (len(self.datasets) > 1)} {names}"
        lines = [f"Imported {counted(self.added, 'post')} from {self.source} into {into}."] * bool(
            self.added or not self.others
        )
        lines += [f"Imported {counted(number, what)}." for what, number in self.others.items()]
        lines += [
            f'{counted(number, "post")} gained labels in the run "{run}".' for run, number in self.labelled.items()
        ]
        for (cause, skipped), number in self.problems.most_common():
            rows = ", ".join(self.first_rows[cause]) + (", …" if number > len(self.first_rows[cause]) else "")
            lines.append(f"{'Skipped' if skipped else 'Kept'} {counted(number, 'row')}: {cause} (at {rows}).")
        if (ID_TAKEN, True) in self.problems:
            lines.append("If those are different posts, import the file as another dataset, or with no id column.")
        return lines


@dataclass(frozen=True)
class Preview:
    file: str
    files: int
    layout: str  # the format's name, if it has no columns to choose
    posts: list[IncomingPost]  # the first, as they would be imported
    obstacle: str | None  # why the import would fail with these options
    names: list[str] = field(default_factory=list)
    columns: Columns = field(default_factory=Columns)
    labels: dict[str, str] = field(default_factory=dict)
    kept: list[str] = field(default_factory=list)
    cells: list[list[str]] = field(default_factory=list)  # the first rows as they are in the file


def grouped(paths: Iterable[Path]) -> list[list[Path]]:
    """Files of one fixed format go together, as there is nothing to ask about each."""
    groups = defaultdict[object, list[Path]](list)
    for path in paths:
        layout = None
        with contextlib.suppress(UnreadableFileError):  # its preview will tell
            layout = worth_reading([InFile.at(path)], ImportOptions())[0][1]
        groups[layout.title if layout else path].append(path)
    return list(groups.values())


def preview(paths: Sequence[Path], options: ImportOptions, project: Project) -> Preview:
    """Of the first file that holds posts."""
    files = _files(paths, options)
    with project.reading() as db:
        sieve = Sieve(options, stored_participants.roster(db), erasure.erased(db))
    for number, (file, layout) in enumerate(files, 1):
        posts, obstacle, passable = list[IncomingPost](), None, number < len(files)
        try:
            reading = Reading(project, file, layout, options, sieve)
        except NoPostsError:
            if passable:
                continue
            raise
        try:
            posts = list(islice(reading.posts(file.home, PREVIEW_ROWS), PREVIEW_POSTS))
        except UnreadableFileError as error:
            if passable and isinstance(error, NoPostsError):
                continue
            obstacle = str(error)
        about = file.name, len(files), layout.title if layout else "", posts, obstacle
        if table := reading.table:
            cells = [[as_text(r.cells.get(name))[:300] for name in table.names] for r in table.sample[:PREVIEW_POSTS]]
            schemes = {column: scheme.name for column, scheme in reading.labels.values()}
            return Preview(*about, table.names, table.columns, schemes, table.kept(reading.labels), cells)
        if posts or obstacle or not passable:
            break
    return Preview(*about)


def import_file(
    project: Project, path: Path, options: ImportOptions | None = None, job: Job | None = None
) -> ImportReport:
    return import_files(project, [path], options, job)


def import_files(
    project: Project, paths: Sequence[Path], options: ImportOptions | None = None, job: Job | None = None
) -> ImportReport:
    """Files, folders and archives. One that was only found among others, and holds no posts, is passed over."""
    options, job = options or ImportOptions(), job or Job()
    if project.setting("demo"):
        raise DepRiskError("The demo's passphrase is public, so it takes no other posts. Make a new project for them.")
    source = printable(paths[0].absolute().name) + f" and {len(paths) - 1:,} more" * (len(paths) > 1)
    with project.transaction() as db:
        job.report(stage := f"Importing {source}")
        files, sieve = _files(paths, options), Sieve(options, stored_participants.roster(db), erasure.erased(db))
        report, done, total = (
            ImportReport(stored_imports.next_batch(db), source),
            0,
            sum(file.size for file, _ in files),
        )
        for file, layout in files:
            try:
                if isinstance(layout, Diary) and not file.picked and _is_a_note(file, report):
                    raise file.unreadable(
                        "it seems to be a note about the data", "Import it alone if it is a diary", NoPostsError
                    )
                with db.atomic():
                    taking = _Taking(db, Reading(project, file, layout, options, sieve), report, len(files) > 1)
                    for number, item in enumerate(taking.items, 1):
                        taking.take(item)
                        if number % ROWS_PER_REPORT == 0:
                            taking.intake.flush()
                            job.report(stage, done + file.position, total, "bytes")
                    taking.finish()
            except NoPostsError as error:
                if file.picked:
                    raise
                report.passed_over.append(str(error).replace("Nothing was imported from", "Passed over", 1))
            job.report(stage, done := done + file.size, total, "bytes")
        if not report.datasets:
            raise UnreadableFileError(
                "\n".join([f"No file in {source} holds posts.", *report.passed_over[:SHOWN_ROWS]])
            )
        stored_participants.link_people(db)
        audit.record(project, "import", f"import {report.number}: {counted(report.added, 'post')}", paths[0])
        project.renew()
    return report


def history(project: Project) -> list[ImportRecord]:
    with project.reading() as db:
        return stored_imports.history(db)


def row_problems(project: Project, number: int) -> Iterator[RowProblem]:
    find_import(project, number)
    with project.reading() as db:
        yield from stored_imports.row_problems(db, number)


def undo_question(record: ImportRecord) -> str:
    return f"Take out import {record.number}, with its {counted(record.posts, 'post')} and every rating of them?"


def undo(project: Project, number: int | None = None) -> ImportRecord:
    """The latest, by default. Its posts go, with every rating of them, and so do the labels that it gave to others."""
    if project.setting("demo"):
        raise DepRiskError("The demo keeps its posts. Make a project of your own to try this.")
    with project.transaction() as db:
        stored_imports.undo(db, (record := find_import(project, number)).number)
        audit.record(project, audit.UNDO, f"import {record.number}: {counted(record.posts, 'post')}")
        project.renew()
    return record


def find_import(project: Project, number: int | None) -> ImportRecord:
    if found := [record for record in history(project) if number in (None, record.number)]:
        return found[-1]
    raise DepRiskError(f"This project has no such import. `deprisk imports {project.path.name}` lists them.")


def _files(paths: Sequence[Path], options: ImportOptions) -> list[tuple[InFile, Layout | None]]:
    if not (files := [pair for path in paths for pair in worth_reading(files_under(path), options)]):
        raise UnreadableFileError(f"{paths[0].name} holds no file of posts that DepRisk knows. Choose another.")
    return files


def _is_a_note(file: InFile, report: ImportReport) -> bool:
    """Diaries come last, so any other format has been read by now."""
    return file.name.lower().startswith(("readme", "licen")) or any(Diary.title not in each for each in report.readings)


class _Taking:
    """Stores one file's items."""

    def __init__(self, db: Any, reading: Reading, report: ImportReport, among_others: bool) -> None:
        self._db, self._reading, self._report = db, reading, report
        self._dataset, self._file = reading.dataset(db, report.number), f"{reading.file.name} " * among_others
        self.intake = Intake(db, self._dataset, reading.record | {"batch": report.number}, privacy_of)
        self.items = reading.items(self._dataset)
        self._hashed = erasure.hasher(db)
        self._run = functools.cache(functools.partial(reading.run_for, db))

    def take(self, item: Item) -> None:
        if isinstance(item, IncomingPost):
            self._post(item)
        elif isinstance(item, RowProblem):
            self._note(item)
        elif isinstance(item, Thread):
            posts = [self._post(turn.post) if turn.post else None for turn in item.turns]
            stored_threads.add_thread(
                self._db, self.intake.import_id, self.intake.person(item.subject, None), item, posts, self._hashed
            )
        elif isinstance(item, Truth):
            stored_threads.add_truth(self._db, self.intake.import_id, item)
            self._report.others["truth label"] += 1
        elif isinstance(item, PostSequence):
            self._report.others["new or changed sequence"] += stored_changes.add_sequence(
                self._db, item, self.intake.import_id
            )

    def finish(self) -> None:
        self.intake.finish()
        self._report.datasets[self._dataset] = self._report.readings[self._reading.describe()] = None

    def _post(self, post: IncomingPost) -> int | None:
        post_id, refusal = self.intake.add(post)
        self._report.added += refusal is None
        if post_id is not None and (post.labels or post.own_rating or post.changes) and self._differs(post_id, post):
            refusal = LABELS_DIFFER
        if refusal:
            self._note(RowProblem(post.row, refusal))
        return post_id

    def _differs(self, post_id: int, post: IncomingPost) -> bool:
        """Store its labels. Returns whether it had others."""
        ratings: list[tuple[Run, Rating]] = [
            (self._run(name), Rating(answers)) for name, answers in post.labels.items()
        ]
        ratings += [(self._run(None), post.own_rating)] if post.own_rating else []
        if post.changes:
            stored_changes.add_marks(self._db, self._run(None), [(post_id, *post.changes)], self.intake.import_id)
        differs = False
        for run, rating in ratings:
            if (before := stored_runs.rating_of(self._db, run, post_id)) is None:
                stored_runs.add_ratings(self._db, run, [(post_id, rating)], self.intake.import_id)
                self._report.labelled[run.name] += 1
            else:
                differs |= not np.array_equal(
                    np.asarray(before.answers, float), np.asarray(rating.answers), equal_nan=True
                )
        return differs

    def _note(self, problem: RowProblem) -> None:
        self.intake.note(problem)
        self._report.problems[problem.cause, problem.skipped] += 1
        if len(rows := self._report.first_rows.setdefault(problem.cause, [])) < SHOWN_ROWS:
            rows.append(f"{self._file}{problem.row}")
