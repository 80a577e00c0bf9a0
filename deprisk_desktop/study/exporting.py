"""Write a run's ratings to a file, with a row for each post, person, person's week or assessment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.masking import masked
from deprisk_desktop.domain.participants import WINDOW_DAYS, PersonRule
from deprisk_desktop.domain.posts import Privacy
from deprisk_desktop.domain.results import Results
from deprisk_desktop.domain.wording import counted
from deprisk_desktop.reports import rating_rows, tables
from deprisk_desktop.reports.rating_rows import Cells
from deprisk_desktop.reports.tables import TEXT, Column, Rows
from deprisk_desktop.store import fields as stored_fields
from deprisk_desktop.store import participants as stored_participants
from deprisk_desktop.store import posts as stored_posts
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store.imports import source_files
from deprisk_desktop.store.project import Project
from deprisk_desktop.study import audit

PAGE_POSTS = 2000
POST, PERSON, WEEK, ASSESSMENT = ROWS = ("post", "person", "week", "assessment")


@dataclass(frozen=True)
class Contents:
    """What an export holds. By default, nothing that a person wrote or is called."""

    per: str = POST
    with_text: bool = False
    source_ids: bool = False
    rule: PersonRule = PersonRule()  # noqa: RUF009 (frozen)
    window_days: int = WINDOW_DAYS
    unmasked: bool = False

    def __str__(self) -> str:
        text = f", with {'unmasked' if self.unmasked else 'masked'} text" * self.with_text
        return f"a row for each {self.per}{text}{', with source names' * self.source_ids}"


def require_no_original(project: Project, out: Path) -> None:
    with project.reading() as db:
        originals = {project.path, *map(Path, source_files(db))}
    if out.exists() and out.resolve() in originals:
        raise DepRiskError(f"{out.name} is the project, or a file that it was imported from. Choose another name.")


def export(
    project: Project, results: Results, out: Path, contents: Contents | None = None, job: Job | None = None
) -> int:
    """Returns the number of rows."""
    columns, rows, count = table_of(project, results, contents or Contents(), job or Job())
    tables.check_format(out, count)
    for path in filter(None, (out, tables.dictionary_path(out))):
        require_no_original(project, path)
    tables.write_table(out, columns, rows)
    audit.record(project, audit.EXPORT, str(contents or Contents()), out, job or Job())
    return count


def written(rows: int, out: Path, contents: Contents) -> str:
    beside = tables.dictionary_path(out)
    return f"Wrote {counted(rows, 'post' if contents.per == POST else 'row')} to {out}" + (
        f", and their dictionary to {beside.name}." if beside else "."
    )


def table_of(project: Project, results: Results, contents: Contents, job: Job) -> tuple[list[Column], Rows, int]:
    if contents.per not in ROWS:
        raise DepRiskError(f"An export has a row for each {' or '.join(ROWS)}. Choose one of those.")
    pages = (
        _pages(project, results, contents, job)
        if contents.per == POST
        else iter([_of_people(project, results, contents)])
    )
    first, taken = next(pages), set[str]()
    columns = []
    for column, _ in first:  # a source's own column may be called what one of ours is
        while column.name.casefold() in taken:
            column = column._replace(name=f"source_{column.name}")
        taken.add(column.name.casefold())
        columns.append(column)
    count = len(results) if contents.per == POST else len(first[0][1])
    return columns, chain.from_iterable(map(rating_rows.rows_of, chain([first], pages))), count


def _pages(project: Project, results: Results, contents: Contents, job: Job) -> Iterator[Cells]:
    allowed = {Privacy.PLAIN: True, Privacy.IDENTIFYING: contents.source_ids, Privacy.TEXT: contents.with_text}
    with project.reading() as db:
        others = [name for name, privacy in stored_fields.privacies(db).items() if allowed[privacy]]
        prose = [name for name, privacy in stored_fields.privacies(db).items() if privacy == Privacy.TEXT]
    for start in range(0, len(results) or 1, PAGE_POSTS):
        job.report("Exporting", start, len(results))
        page, run = results.take(slice(start, start + PAGE_POSTS)), results.run
        with project.reading() as db:
            posts = page.post.tolist()
            texts = stored_posts.texts(db, posts) if contents.with_text else None
            sources = stored_posts.source_ids(db, posts) if contents.source_ids else None
            trials = stored_runs.trials_of(db, run, posts) if run and run.trials > 1 else None
            values = stored_fields.values_of(db, posts) if others else {}
        if texts and not contents.unmasked:
            texts = list(map(masked, texts))
            values |= {
                name: {post: masked(cell) for post, cell in values[name].items()} for name in prose if name in values
            }
        kept: Cells = [
            (Column(name, TEXT, "A column of the imported table."), list(map(values[name].get, posts)))
            for name in others
        ]
        yield rating_rows.post_cells(page, texts, sources, trials) + kept + _roster_cells(project, page.person)


def _of_people(project: Project, results: Results, contents: Contents) -> Cells:
    if contents.with_text:
        raise DepRiskError("Only a row for each post can hold text. Export without the text, or by post.")
    if contents.per == ASSESSMENT:
        person, cells = rating_rows.assessment_cells(results, contents.rule, contents.window_days)
    else:
        person, cells = rating_rows.person_cells(results, contents.rule, weekly=contents.per == WEEK)
    if not len(person):
        need = {
            PERSON: "posts with authors",
            WEEK: "dated posts with authors",
            ASSESSMENT: "questionnaire scores of its authors",
        }
        raise DepRiskError(
            f"A row for each {contents.per} needs {need[contents.per]}, and there are none. Import some."
        )
    if contents.source_ids:
        with project.reading() as db:
            cells[0] = rating_rows.AUTHOR, list(map(stored_posts.source_names(db).get, person.tolist()))
    return cells + _roster_cells(project, person) + _constant_fields(results, person)


def _roster_cells(project: Project, person: np.ndarray) -> Cells:
    with project.reading() as db:
        attributes = {account.study_id: account.attributes for account in stored_participants.roster(db).values()}
        of_person = {number: attributes[study_id] for number, study_id in stored_participants.merged(db).values()}
    names = dict.fromkeys(name for each in attributes.values() for name in each)
    return [
        (Column(name, TEXT, "A column of the roster."), [of_person.get(each, {}).get(name) for each in person.tolist()])
        for name in names
    ]


def _constant_fields(results: Results, person: np.ndarray) -> Cells:
    cells: Cells = []
    for name, field in results.names.fields.items():
        codes, size = field.codes[results.post], max(results.person.max(initial=0), person.max()) + 1
        np.minimum.at(least := np.full(size, len(field.values) + 1), results.person[codes > 0], codes[codes > 0])
        np.maximum.at(most := np.zeros(size, int), results.person, codes)
        values: Sequence[object] = np.array([None, *field.values], object)[
            np.where(least == most, most, 0)[person]
        ].tolist()
        if not field.of_roster and any(values):
            cells.append(
                (Column(name, TEXT, "A column of the imported table; blank if their posts differ in it."), values)
            )
    return cells
