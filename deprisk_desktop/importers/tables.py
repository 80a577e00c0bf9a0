"""Read posts from any table, given or guessing the role of each column."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import islice

from deprisk_desktop.domain.posts import IncomingPost, RowProblem
from deprisk_desktop.domain.schemes import Question, Scheme
from deprisk_desktop.importers import dates
from deprisk_desktop.importers.cells import answer_forms, as_answers, as_field, as_list, as_name, as_number, as_text
from deprisk_desktop.importers.columns import (
    ALTERNATIVES,
    KNOWN_NAMES,
    TEXT_NAMES,
    Columns,
    find_column,
    fold,
    guess_columns,
)
from deprisk_desktop.importers.delimited import DelimitedTable
from deprisk_desktop.importers.files import InFile
from deprisk_desktop.importers.json_records import JsonTable
from deprisk_desktop.importers.layout import joined
from deprisk_desktop.importers.other_columns import LONGEST_VALUE, kept_columns
from deprisk_desktop.importers.parquet import ParquetTable
from deprisk_desktop.importers.source import Record, Source

SAMPLE_ROWS = 500
EACH_QUESTION = "*"  # in place of a column of labels: each question has a column of its own name
_BINARY_KINDS = {
    b"PK\x03\x04": "an archive within another",
    b"%PDF": "a PDF",
    b"BZh9": "packed with bzip2",
    b"\xfd7zX": "packed with xz",
}
_REDDITS_MESSAGES = ({"thread_id", "from", "to", "subject", "body"}, {"channel_url", "conversation_type", "message"})
_ROUNDED = re.compile(r"\d(\.\d{1,5})?E\+\d\d")  # a long number, as Excel saves it


@dataclass(frozen=True)
class TableOptions:
    columns: Columns = field(default_factory=Columns)
    date_order: dates.DateOrder | None = None
    encoding: str | None = None
    keep: tuple[str, ...] | None = None  # other columns; by default all that a study could need


class PostTable:
    """Making one reads the start of the file and settles the columns; `posts` streams the whole."""

    def __init__(self, file: InFile, options: TableOptions) -> None:
        self.source = Source.of(file, options.encoding)
        given = {role: name for role, name in asdict(options.columns).items() if name is not None}
        self._table = open_table(self.source, list(given.values()))
        self.names = self._table.columns
        if any(names <= set(self.names) for names in _REDDITS_MESSAGES):
            raise self.source.no_posts("it holds private messages", "Import the export's posts.csv and comments.csv")
        self._has_header = any(fold(name) in KNOWN_NAMES for name in self.names)
        head = list(islice(self._table.records(), SAMPLE_ROWS))
        self.sample = [record for record in head if isinstance(record, Record)]
        if not self.sample:
            problems = [f" (row {item.row}: {item.cause})" for item in head if isinstance(item, RowProblem)]
            cause = "it holds no posts" + "".join(problems[-1:])
            raise self.source.no_posts(cause, "Check that the export finished and that this is the right file")
        if given.get("text") and not find_column(given["text"], self.names):
            raise self.source.no_posts(f'it has no column "{given["text"]}"', self._choices())
        given = {role: name and self.column(name) for role, name in given.items()}
        self.columns = guess_columns(given, self.names, [record.cells for record in self.sample])
        self._question_columns: dict[Scheme, dict[str, str]] = {}
        self._date_order = options.date_order
        self._time_column = next((name for name in self.names if fold(name) == "time"), "")
        self._keep = None if options.keep is None else list(map(self.column, options.keep))
        self._kept: list[str] = []
        # In a file that the user did not pick, the wordiest column may not be posts.
        if not file.picked and "text" not in given and fold(self.columns.text or "") not in TEXT_NAMES:
            self.columns = replace(self.columns, text="")

    def column(self, name: str) -> str:
        if found := find_column(name, self.names):
            return found
        raise self.source.unreadable(f'it has no column "{name}"', self._choices())

    def label_column(self, name: str, scheme: Scheme) -> str:
        if name == EACH_QUESTION:
            self._question_columns[scheme] = {q.name: self._question_column(q) for q in scheme.questions}
        return name if name == EACH_QUESTION else self.column(name)

    def holds_labels(self, column: str, scheme: Scheme) -> bool:
        """Whether most of its cells are the scheme's labels. Importing then reports any that are not."""
        votes = 0
        for record in self.sample:
            try:
                votes += as_answers(record.cells.get(column), scheme) is not None
            except KeyError:
                votes -= 1
        return votes > 0

    def shown(self, name: str) -> str:
        """A column's name for a message. If the header may really be a row of data, it goes by its number."""
        is_safe = fold(name) in KNOWN_NAMES or (self._has_header and len(name) <= 30)
        return name if is_safe else f"column {self.names.index(name) + 1}"

    def posts(self, labels: Mapping[str, tuple[str, Scheme]]) -> Iterator[IncomingPost | RowProblem]:
        """`labels` gives, for each run to fill, its column and scheme."""
        self._check_columns()
        self._kept = self.kept(labels)
        for record in self._table.records():
            if isinstance(record, RowProblem):
                yield record
            else:
                yield from self._posts_of(record, labels)

    def kept(self, labels: Mapping[str, tuple[str, Scheme]]) -> list[str]:
        """The other columns that come in with each post."""
        by_question = (name for each in self._question_columns.values() for name in each.values())
        taken = {
            *asdict(self.columns).values(),
            self._time_column,
            *(name for name, _ in labels.values()),
            *by_question,
        }
        cells = [record.cells for record in self.sample]
        return kept_columns(self.names, taken, cells) if self._keep is None else self._keep

    def _question_column(self, question: Question) -> str:
        found = (find_column(name, self.names) for name in (question.name, question.title, *question.aliases))
        nested = (name for name in self.names if name.endswith(f".{question.name}"))  # in a JSON object
        return next(filter(None, (*found, *nested)), None) or self.column(question.name)

    def _check_columns(self) -> None:
        if not self.columns.text:
            raise self.source.no_posts("no column looks like the posts' text", f"Choose it (--text). {self._choices()}")
        for role, name in (("id", self.columns.id), ("author", self.columns.author)):
            if name and any(_ROUNDED.fullmatch(as_text(record.cells.get(name))) for record in self.sample):
                raise self.source.unreadable(
                    f'a spreadsheet has rounded the numbers in "{self.shown(name)}", so they cannot be told apart',
                    f"Import the original file, or choose another column or none (--{role})",
                )
        dated = [(record.row, text) for record in self.sample if (text := as_name(record.cells.get(self._date_column)))]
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
        holders = [name for name in ALTERNATIVES.get(roles.text or "", [roles.text]) if name in cells]
        title = as_text(cells.get(roles.title or ""))
        if not holders and not title:
            yield RowProblem(row, "has no text column")
            return
        post = IncomingPost(
            row,
            text="",
            kind="comment" if as_name(cells.get("link_id") or cells.get("parent_id")) else "post",
            source_id=as_name(cells.get(roles.id or "")),
            author=as_name(cells.get(roles.author or "")),
            community=as_name(cells.get(roles.community or "")),
            position=as_number(cells.get(roles.position or "")),
            fields={name: value[:LONGEST_VALUE] for name in self._kept if (value := as_field(cells.get(name)))},
        )
        if date := as_name(cells.get(self._date_column)):
            post.time = dates.parse_time(
                dates.with_time(date, as_text(cells.get(self._time_column))), self._order_for(date, row)
            )
            if post.time is None:
                yield RowProblem(row, dates.UNREADABLE, skipped=False)
        for run, (column, scheme) in labels.items():
            by_question = self._question_columns[scheme] if column == EACH_QUESTION else {}
            cell = {question: cells.get(name) for question, name in by_question.items()} or cells.get(column)
            try:
                if (answers := as_answers(cell, scheme)) is not None:
                    post.labels[run] = answers
            except KeyError:
                place = f"row {row}" if by_question else f'row {row} of "{column}"'
                raise self.source.unreadable(
                    f"{place} does not hold labels from the scheme {scheme.name}",
                    answer_forms(scheme, bool(by_question)),
                ) from None
        body = next((cells[name] for name in holders if cells[name] not in (None, "")), "")
        entries = as_list(body)
        for number, entry in enumerate(entries or [body if entries is None else ""], 1):
            post.text = joined(title, as_text(entry))
            if isinstance(entry, list | dict):
                yield RowProblem(row, "its text is a nested structure, not words")
            elif entries:  # one person's posts in one cell
                yield replace(post, source_id=post.source_id and f"{post.source_id}#{number}", position=None)
            else:
                yield post

    def _order_for(self, date: str, row: int) -> dates.DateOrder | None:
        """Settled once, when the first date needs it, by looking through the column."""
        if self._date_order is None and dates.has_day_and_month(date):
            records = (record for record in self._table.records() if isinstance(record, Record))
            self._date_order = dates.settle_order(as_text(r.cells.get(self._date_column)) for r in records)
            if self._date_order is None:
                raise self.source.ambiguous_dates(row)
        return self._date_order

    def _choices(self) -> str:
        more = " and more" if len(self.names) > 25 else ""
        return f"Its columns are {', '.join(map(self.shown, self.names[:25]))}{more}"


def open_table(source: Source, wanted: Collection[str]) -> DelimitedTable | JsonTable | ParquetTable:
    if (magic := source.file.start(4)) == b"PAR1":
        return ParquetTable(source)
    way_on = "Save or unpack it as CSV, XLSX, JSON or plain text"
    if kind := _BINARY_KINDS.get(magic):
        raise source.no_posts(f"it is {kind}", way_on)
    if source.file.start(263).endswith((b"ustar\0", b"ustar ")) and b"\0" in source.file.start(100):
        raise source.no_posts("it is a tar archive", "Unpack it, and import the folder")
    with source.opened() as stream:
        start = stream.read(4096).lstrip()
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", start)) > 2 + len(start) / 50 or start.startswith(
        ("<?xml", "<!DOCTYPE")
    ):
        raise source.no_posts("it is not a table of text", way_on)
    if source.file.plain_name.suffix.lower() in (".json", ".jsonl", ".ndjson") or re.match(r'(\[\s*)?\{\s*"', start):
        return JsonTable(source)
    return DelimitedTable(source, wanted)
