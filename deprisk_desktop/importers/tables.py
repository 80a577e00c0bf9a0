"""Read posts from any table, given or guessing the role of each column."""

import ast
import json
import math
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from deprisk_desktop.domain.errors import UnreadableFileError
from deprisk_desktop.domain.posts import MAX_POST_CHARACTERS, IncomingPost, RowProblem
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.importers import dates
from deprisk_desktop.importers.columns import REDDIT_TEXT, Columns, cell_text, find_column, guess_columns
from deprisk_desktop.importers.delimited import DelimitedTable
from deprisk_desktop.importers.json_records import JsonTable
from deprisk_desktop.importers.source import Record, Source

SUFFIXES = (".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson")
SAMPLE_ROWS = 500
_NOTHING = {"", "[deleted]", "[removed]", "none", "null", "nan", "na", "n/a", "#n/a", "nat"}
_REMOVED_BODIES = {"[deleted]", "[removed]"}
_LIST_OF_TEXTS = re.compile(r"""\[\s*(['"].*['"]\s*,?\s*)?\]""", re.DOTALL)
_BINARY_KINDS = {
    b"PK\x03\x04": "a workbook or zip archive",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"%PDF": "a PDF",
}


class NoTextColumnError(UnreadableFileError):
    pass


@dataclass(frozen=True)
class TableOptions:
    columns: Columns = field(default_factory=Columns)
    date_order: dates.DateOrder | None = None
    encoding: str | None = None


class PostTable:
    """Making one reads the start of the file and settles the columns; `posts` streams the whole."""

    def __init__(self, path: Path, options: TableOptions) -> None:
        self.source = Source.at(path, options.encoding)
        given = {role: name for role, name in asdict(options.columns).items() if name is not None}
        self._table = _open_table(self.source, list(given.values()))
        self.names = self._table.columns
        head = list(islice(self._table.records(), SAMPLE_ROWS))
        self.sample = [record for record in head if isinstance(record, Record)]
        if not self.sample:
            cause = f"no row can be read (row {head[0].row}: {head[0].cause})" if head else "it holds no posts"  # type: ignore[union-attr]
            raise self.source.unreadable(cause, "Check that the export finished and that this is the right file")
        given = {role: name and self.column(name) for role, name in given.items()}
        self.columns = guess_columns(given, self.names, [record.cells for record in self.sample])
        self._date_order = options.date_order

    def column(self, name: str) -> str:
        if found := find_column(name, self.names):
            return found
        raise self.source.unreadable(f'it has no column "{name}"', self._choices())

    def holds_labels(self, column: str, scheme: Scheme) -> bool:
        try:
            return any([_answers(record.cells.get(column), scheme) is not None for record in self.sample])  # noqa: C419
        except KeyError:
            return False

    def posts(self, labels: Mapping[str, tuple[str, Scheme]]) -> Iterator[IncomingPost | RowProblem]:
        """`labels` gives, for each run to fill, its column and scheme."""
        self._check_columns()
        for record in self._table.records():
            if isinstance(record, RowProblem):
                yield record
            else:
                yield from self._posts_of(record, labels)

    def _check_columns(self) -> None:
        if not self.columns.text:
            error = self.source.unreadable(
                "no column looks like the posts' text", f"Choose it (--text). {self._choices()}"
            )
            raise NoTextColumnError(str(error))
        dated = [(record.row, text) for record in self.sample if (text := _name(record.cells.get(self._date_column)))]
        if dated and not any(dates.parse_time(text, order) for _, text in dated for order in dates.ORDERS):
            raise self.source.unreadable(
                f'the column "{self._date_column}" does not hold whole dates (first at row {dated[0][0]})',
                "Write them like 2024-03-31, or choose another date column or none (--date)",
            )

    @property
    def _date_column(self) -> str:
        return self.columns.date or ""

    def _posts_of(
        self, record: Record, labels: Mapping[str, tuple[str, Scheme]]
    ) -> Iterator[IncomingPost | RowProblem]:
        row, cells = record
        roles = self.columns
        holders = [name for name in (REDDIT_TEXT if roles.text in REDDIT_TEXT else [roles.text]) if name in cells]
        title = cell_text(cells.get(roles.title or ""))
        if not holders and not title:
            yield RowProblem(row, "has no text column")
            return
        post = IncomingPost(
            row,
            text="",
            kind="comment" if _name(cells.get("link_id") or cells.get("parent_id")) else "post",
            source_id=_name(cells.get(roles.id or "")),
            author=_name(cells.get(roles.author or "")),
            community=_name(cells.get(roles.community or "")),
            position=_number(cells.get(roles.position or "")),
        )
        if date := _name(cells.get(self._date_column)):
            post.time = dates.parse_time(date, self._order_for(date, row))
            if post.time is None:
                yield RowProblem(row, "its date could not be read, so it has none", skipped=False)
        for run, (column, scheme) in labels.items():
            try:
                if (answers := _answers(cells.get(column), scheme)) is not None:
                    post.labels[run] = answers
            except KeyError:
                raise self.source.unreadable(
                    f'row {row} of "{column}" is not a list of labels from the scheme {scheme.name}',
                    f'Write it like ["sadness"], [] for none, or blank if unknown. '
                    f"The labels are {', '.join(scheme.names)}",
                ) from None
        body = next((cells[name] for name in holders if cells[name] not in (None, "")), "")
        entries = _list_in(body)
        for number, entry in enumerate(entries or [body if entries is None else ""], 1):
            post.text = _joined(title, cell_text(entry))
            if len(post.text) > MAX_POST_CHARACTERS:
                yield RowProblem(row, f"longer than {MAX_POST_CHARACTERS:,} characters")
            elif entries:  # one person's posts in one cell
                yield replace(post, source_id=post.source_id and f"{post.source_id}#{number}", position=None)
            else:
                yield post

    def _order_for(self, date: str, row: int) -> dates.DateOrder | None:
        """Settled once, when the first date needs it, by looking through the column."""
        if self._date_order is None and dates.has_day_and_month(date):
            records = (record for record in self._table.records() if isinstance(record, Record))
            self._date_order = dates.settle_order(cell_text(r.cells.get(self._date_column)) for r in records)
            if self._date_order is None:
                raise self.source.unreadable(
                    f'its dates are ambiguous: day or month could come first (row {row} of "{self._date_column}")',
                    "Say which (--date-order day-first or month-first)",
                )
        return self._date_order

    def _choices(self) -> str:
        # In a file with no header, a long "name" could be someone's words.
        shown = [
            name if len(name) <= 30 and name.count(" ") < 3 else f"column {n}" for n, name in enumerate(self.names, 1)
        ]
        return f"Its columns are {', '.join(shown[:25])}" + (" and more" if len(shown) > 25 else "")


def _open_table(source: Source, wanted: list[str]) -> DelimitedTable | JsonTable:
    with source.path.open("rb") as file:
        kind = _BINARY_KINDS.get(file.read(4))
    way_on = "Save or unpack it as CSV, TSV, JSON or JSON Lines"
    if kind:
        raise source.unreadable(f"it is {kind}", way_on)
    with source.opened() as stream:
        start = stream.read(4096).lstrip()
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", start)) > 2 + len(start) / 50 or start.startswith(
        ("<?xml", "<!DOCTYPE")
    ):
        raise source.unreadable("it is not a table of text", way_on)
    if source.path.suffix.lower() in (".json", ".jsonl", ".ndjson") or re.match(r'(\[\s*)?\{\s*"', start):
        return JsonTable(source)
    return DelimitedTable(source, wanted)


def _name(value: Any) -> str | None:
    """A cell that names something. Spreadsheets turn 12 into 12.0, and write "nothing" in many ways."""
    text = cell_text(value)
    if text.endswith(".0") and text[:-2].isdecimal():
        return text[:-2]
    return None if text.lower() in _NOTHING else text


def _number(value: Any) -> float | None:
    try:
        return number if value is not None and math.isfinite(number := float(value)) else None
    except (TypeError, ValueError, OverflowError):
        return None


def _joined(title: str, body: str) -> str:
    if not title or body.startswith(title):
        return body
    return f"{title}\n\n{body}" if body and body not in _REMOVED_BODIES else title


def _list_in(value: Any) -> list[Any] | None:
    """A list, whether JSON gave it as one or a cell spells it out as JSON or Python does."""
    if isinstance(value, str) and _LIST_OF_TEXTS.fullmatch(value := value.strip()):
        for parse in (json.loads, ast.literal_eval):
            try:
                with warnings.catch_warnings(action="ignore"):  # they would print a part of the text
                    return list(parse(value))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return value if isinstance(value, list) else None


def _answers(value: Any, scheme: Scheme) -> np.ndarray | None:
    """None for a blank cell. Raises KeyError for anything that is not the scheme's labels."""
    names = _list_in(value)
    if names is None:
        if not cell_text(value) or cell_text(value) in ("NA", "NaN", "nan", "null"):
            return None
        names = re.split(r"[,;|]", cell_text(value))
    return scheme.answers_from([cell_text(name) for name in names])
