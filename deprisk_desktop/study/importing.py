"""Bring a file of posts into a project: all of it or, on any failure, none."""

import contextlib
import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError, UnreadableFileError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.posts import PLACEHOLDERS, IncomingPost, PostSequence, RowProblem
from deprisk_desktop.domain.ratings import Rating, Run
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.importers.cells import as_text
from deprisk_desktop.importers.columns import Columns, find_column
from deprisk_desktop.importers.formats import FixedFormat, fixed_format
from deprisk_desktop.importers.source import Source
from deprisk_desktop.importers.tables import EACH_QUESTION, SUFFIXES, PostTable, TableOptions
from deprisk_desktop.library.files import sha256_of
from deprisk_desktop.store import changes as stored_changes
from deprisk_desktop.store import intake as stored_imports
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store.project import Project
from deprisk_desktop.study.runs import list_runs, unused_name
from deprisk_desktop.study.schemes import find_scheme

PREVIEW_POSTS = 50
ROWS_PER_REPORT = 2000
OWN_LABELS_RUN = "gold"
IMPORTED = {"rater": "imported"}
LABELS_DIFFER = "its labels differ from those imported before, which were kept"


@dataclass(frozen=True)
class ImportOptions(TableOptions):
    dataset: str | None = None
    labels: Mapping[str, str] | None = None  # scheme by column; None takes a column that is called emotions


@dataclass
class ImportReport:
    file: Path
    dataset: str
    columns: dict[str, str]  # by role, as they may be shown
    import_id: int
    added: int = 0
    sequences: int | None = None  # in a file of those
    problems: Counter[tuple[str, bool]] = field(default_factory=Counter)  # by cause, and whether it was skipped
    first_rows: dict[str, list[int]] = field(default_factory=dict)
    labelled: Counter[str] = field(default_factory=Counter)  # by run

    def lines(self) -> list[str]:
        lines = [f'Imported {counted(self.added, "post")} from {self.file.name} into the dataset "{self.dataset}".']
        if self.sequences is not None:
            lines = [f"Imported {counted(self.sequences, 'new or changed sequence')} from {self.file.name}."]
        lines += [
            f'{counted(number, "post")} gained labels in the run "{run}".' for run, number in self.labelled.items()
        ]
        for (cause, skipped), number in self.problems.most_common():
            rows = ", ".join(map(str, self.first_rows[cause])) + (", …" if number > len(self.first_rows[cause]) else "")
            lines.append(f"{'Skipped' if skipped else 'Kept'} {counted(number, 'row')}: {cause} (at {rows}).")
        if (stored_imports.ID_TAKEN, True) in self.problems:
            lines.append("If those are different posts, import the file as another dataset, or with no id column.")
        return lines


@dataclass(frozen=True)
class Preview:
    names: list[str]
    columns: Columns
    labels: dict[str, str]
    cells: list[list[str]]  # the first rows as they are in the file
    posts: list[IncomingPost]  # and as they would be imported
    obstacle: str | None  # why the import would fail with these options
    layout: str = ""  # the format's name, if it has no columns to choose


def files_in(paths: Iterable[Path]) -> list[Path]:
    """Files as they are, and in place of a folder the tables under it."""
    files = []
    for path in paths:
        tables = (p for p in sorted(path.rglob("*")) if p.suffix.lower() in SUFFIXES and p.is_file())
        inside = [p for p in tables if not any(part.startswith(".") for part in p.relative_to(path).parts)]
        if path.is_dir() and not inside:
            raise UnreadableFileError(f"The folder {path} holds no CSV, TSV, JSON or JSON Lines file. Choose another.")
        files += inside or [path]
    return files


def grouped(files: list[Path]) -> list[list[Path]]:
    """Those of one fixed format go together, as there is nothing to ask about each."""
    groups = defaultdict[object, list[Path]](list)
    for path in files:
        fixed = None
        with contextlib.suppress(UnreadableFileError):  # its preview will tell
            fixed = fixed_format(path, ImportOptions())
        groups[fixed.title if fixed else path].append(path)
    return list(groups.values())


def preview(path: Path, options: ImportOptions, project: Project | None = None) -> Preview:
    if fixed := fixed_format(path, options):
        first = [post for post in islice(fixed.items(), PREVIEW_POSTS) if isinstance(post, IncomingPost)]
        return Preview([], Columns(), {}, [], first, None, fixed.title)
    table = PostTable(path, options)
    labels, posts, obstacle = _label_columns(project, table, options), [], None
    try:
        posts = [post for post in islice(table.posts(labels), PREVIEW_POSTS) if isinstance(post, IncomingPost)]
    except UnreadableFileError as error:
        obstacle = str(error)
    cells = [[as_text(r.cells.get(name))[:300] for name in table.names] for r in table.sample[:PREVIEW_POSTS]]
    schemes = {column: scheme.name for column, scheme in labels.values()}
    return Preview(table.names, table.columns, schemes, cells, posts, obstacle)


def import_file(
    project: Project, path: Path, options: ImportOptions | None = None, job: Job | None = None
) -> ImportReport:
    options, job = options or ImportOptions(), job or Job()
    if project.setting("demo"):
        raise DepRiskError("The demo's passphrase is public, so it takes no other posts. Make a new project for them.")
    stage = f"Importing {path.name}"
    with project.transaction() as db:
        job.report(stage)
        fixed = fixed_format(path, options)
        reading = _read_fixed(project, db, fixed, options) if fixed else _read_table(project, db, path, options)
        size = path.stat().st_size
        intake = stored_imports.Intake(db, reading.dataset, _printable(path.resolve()), reading.sha256, reading.columns)
        report = ImportReport(path, reading.dataset, reading.shown, intake.import_id)
        for number, item in enumerate(reading.items, 1):
            if isinstance(item, PostSequence):
                report.sequences = (report.sequences or 0) + stored_changes.add_sequence(db, item)
                continue
            for problem in [item] if isinstance(item, RowProblem) else _add(db, intake, item, reading, report):
                intake.note(problem)
                report.problems[problem.cause, problem.skipped] += 1
                if len(rows := report.first_rows.setdefault(problem.cause, [])) < 5:
                    rows.append(problem.row)
            if number % ROWS_PER_REPORT == 0:
                intake.index_for_search()
                job.report(stage, min(reading.source.bytes_read, size), size, "bytes")
        intake.index_for_search()
        job.check()
    return report


def row_problems(project: Project, report: ImportReport) -> list[RowProblem]:
    with project.reading() as db:
        return stored_imports.row_problems(db, report.import_id)


@dataclass(frozen=True)
class _Reading:
    source: Source
    sha256: str
    dataset: str
    items: Iterator[IncomingPost | RowProblem | PostSequence]
    columns: dict[str, Any] = field(default_factory=dict)
    shown: dict[str, str] = field(default_factory=dict)
    runs: dict[str, Run] = field(default_factory=dict)  # for its columns of labels
    gold: Callable[[], Run] | None = None  # for its format's own, made when the first of them comes


def _read_table(project: Project, db: Any, path: Path, options: ImportOptions) -> _Reading:
    table = PostTable(path, options)
    labels, sha256, columns = _label_columns(project, table, options), sha256_of(path), asdict(table.columns)
    dataset = _dataset_for(db, table, sha256, options.dataset)
    runs = {name: _run_for_labels(db, name, scheme, IMPORTED) for name, (_, scheme) in labels.items()}
    shown = {role: table.shown(name) for role, name in columns.items() if name}
    return _Reading(table.source, sha256, dataset, table.posts(labels), columns, shown, runs)


def _read_fixed(project: Project, db: Any, file: FixedFormat, options: ImportOptions) -> _Reading:
    @functools.cache
    def gold() -> Run:
        scheme, recipe = find_scheme(file.scheme), IMPORTED | {"changes": "annotated"}
        return _run_for_labels(db, _gold_name(project, scheme, recipe), scheme, recipe)

    return _Reading(file.source, sha256_of(file.source.path), options.dataset or file.dataset, file.items(), gold=gold)


def _add(
    db: Any, intake: stored_imports.Intake, post: IncomingPost, reading: _Reading, report: ImportReport
) -> list[RowProblem]:
    post_id, refusal = intake.add(post)
    report.added += refusal is None
    problems = [RowProblem(post.row, refusal)] if refusal else []
    if post_id is None:
        return problems
    ratings = [(reading.runs[name], Rating(answers)) for name, answers in post.labels.items()]
    if reading.gold and post.own_rating:
        ratings.append((reading.gold(), post.own_rating))
    if reading.gold and post.changes:
        stored_changes.add_marks(db, reading.gold(), [(post_id, *post.changes)])
    for run, rating in ratings:
        if (before := stored_runs.rating_of(db, run, post_id)) is None:
            stored_runs.add_ratings(db, run, [(post_id, rating)])
            report.labelled[run.name] += 1
        elif not np.array_equal(np.asarray(before.answers, float), np.asarray(rating.answers), equal_nan=True):
            problems = [RowProblem(post.row, LABELS_DIFFER)]
    return problems


def _label_columns(project: Project | None, table: PostTable, options: ImportOptions) -> dict[str, tuple[str, Scheme]]:
    """The column and scheme for each run that the file fills."""
    if options.labels is not None:
        filled = {}
        for column, name in options.labels.items():
            scheme = find_scheme(name, project)
            if column.startswith(EACH_QUESTION) and column not in table.names:
                run = column.removeprefix(EACH_QUESTION) or _gold_name(project, scheme)
                filled[run] = table.label_column(EACH_QUESTION, scheme), scheme
            else:
                filled[column] = table.label_column(column, scheme), scheme
        return filled
    # Only the emotions: a column called "risk" or "depression" is as likely to be about the person.
    scheme = find_scheme()
    if (own := find_column(scheme.name, table.names)) and table.holds_labels(own, scheme):
        return {_gold_name(project, scheme): (own, scheme)}
    return {}


def _gold_name(project: Project | None, scheme: Scheme, recipe: dict[str, str] = IMPORTED) -> str:
    """The first codebook's labels are the run "gold", and another's go beside it."""
    runs = list_runs(project) if project else []
    taken = any(run.name == OWN_LABELS_RUN and (run.scheme, run.recipe) != (scheme, recipe) for run in runs)
    return f"{OWN_LABELS_RUN}-{scheme.name}" if taken else OWN_LABELS_RUN


def _run_for_labels(db: Any, name: str, scheme: Scheme, recipe: dict[str, str]) -> Run:
    for run in stored_runs.all_runs(db):
        if run.name == name:
            if run.by_model or run.scheme != scheme:
                raise DepRiskError(f'The run "{name}" holds other ratings. Rename that column and import it again.')
            return run
    return stored_runs.add_run(db, name, scheme, recipe)


def _dataset_for(db: Any, table: PostTable, sha256: str, chosen: str | None) -> str:
    earlier = stored_imports.imports_of_file(db, sha256)
    name = chosen or next(iter(earlier), None) or _name_for(db, table)
    if earlier.get(name, asdict(table.columns)) != asdict(table.columns):
        raise table.source.unreadable(
            "it was imported before with other columns, and its posts would count twice",
            "To correct the columns, import it into a new project, or under another dataset name (--dataset)",
        )
    return name


def _name_for(db: Any, table: PostTable) -> str:
    """The file's name, unless that would mix it with an unrelated file of the same name from elsewhere."""
    path, taken = table.source.path, set[str]()
    while files := stored_imports.files_of_dataset(db, name := unused_name(_printable(path.stem), taken)):
        if _printable(path.resolve()) in files:
            break
        posts = (p for p in table.posts({}) if isinstance(p, IncomingPost) and p.text and p.text not in PLACEHOLDERS)
        same, clashing = stored_imports.overlap(db, name, posts)
        if same and same >= clashing:  # another export of the same posts
            break
        taken.add(name)
    return name


def _printable(path: object) -> str:
    """A file's name need not be valid Unicode."""
    return str(path).encode(errors="surrogateescape").decode(errors="replace")
