"""Read summaries that people wrote."""

from collections.abc import Iterator
from pathlib import Path

from deprisk_desktop.importers.cells import as_name, as_text
from deprisk_desktop.importers.columns import fold
from deprisk_desktop.importers.files import files_under
from deprisk_desktop.importers.participants import ACCOUNTS, STUDY_IDS
from deprisk_desktop.importers.source import Record, Source
from deprisk_desktop.importers.tables import open_table

ROLES = ([*ACCOUNTS, *STUDY_IDS], ["method"], ["summary", "text"])


def read_summaries(path: Path) -> Iterator[tuple[int, str, str | None, str]]:
    """For each row: its number, whom it is of, any method, and its text."""
    source = Source.of(files_under(path)[0])
    table = open_table(source, [name for names in ROLES for name in names])
    who, method, text = (next((c for name in names for c in table.columns if fold(c) == name), "") for names in ROLES)
    if not (who and text):
        raise source.unreadable("it lacks a column of people or of summaries", 'Head them "author" and "summary"')
    for record in table.records():
        cells = record.cells if isinstance(record, Record) else {}
        yield record.row, as_name(cells.get(who)) or "", as_name(cells.get(method)), as_text(cells.get(text))
