"""CSV and TSV, with whatever a spreadsheet put around the table."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from deprisk_desktop.domain.posts import RowProblem
from deprisk_desktop.importers.columns import KNOWN_NAMES, TEXT_NAMES, fold
from deprisk_desktop.importers.source import MAX_LINE_CHARACTERS, Record, Source

HEAD_LINES = 50
ONE_COLUMN = "\x1f"  # a delimiter that text does not hold
DELIMITERS = ("\t", ",", ";", "|", ONE_COLUMN)
CONVERSATION_HEADER = ["", "0", "1", "2"]

csv.field_size_limit(MAX_LINE_CHARACTERS)


class DelimitedTable:
    def __init__(self, source: Source, wanted: Collection[str] = ()) -> None:
        """`wanted` holds column names that the user gave, which help to find the header."""
        self._source = source
        head = list(islice(source.lines(), HEAD_LINES))
        self._delimiter, self._header_row, self._header = _find_header(head, {fold(name) for name in wanted})
        self._quoting: int = csv.QUOTE_MINIMAL
        # Where commas need no protection, many programs write quotation marks as they are.
        if self._delimiter in ("\t", ONE_COLUMN) and self._breaks_quoting_rules():
            self._quoting = csv.QUOTE_NONE
        self._is_conversation = self._header == CONVERSATION_HEADER
        self.columns = ["text"] if self._is_conversation else _unique_names(self._header)

    def records(self) -> Iterator[Record | RowProblem]:
        turns: set[str] = set()
        width = len(self._header)
        for row, cells in self._rows():
            if row <= self._header_row or not "".join(cells).strip() or cells[0].startswith("```"):
                continue
            if self._is_conversation:  # sliding windows over conversations: each turn appears in several rows
                for turn in cells[1:]:
                    if turn.strip() and turn not in turns:
                        turns.add(turn)
                        yield Record(row, {"text": turn})
            elif "".join(cells[width:]).strip():
                yield RowProblem(row, "more cells than the header has (text that holds the separator needs quotes)")
            elif self._header_row and cells == self._header:
                yield RowProblem(row, "repeats the header")
            else:
                yield Record(row, dict(zip(self.columns, cells, strict=False)))

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        row = 0
        try:
            for row, cells in enumerate(self._reader(), 1):
                yield row, cells
        except csv.Error:
            raise self._source.unreadable(
                f"row {row + 1} has a quotation mark that is not closed, or not doubled inside its cell",
                "Mend that row, or save the file again from a spreadsheet",
            ) from None

    def _reader(self) -> Iterator[list[str]]:
        return csv.reader(
            self._source.lines(),
            delimiter=self._delimiter,
            quoting=self._quoting,  # type: ignore[arg-type]
            skipinitialspace=True,
            strict=True,
        )

    def _breaks_quoting_rules(self) -> bool:
        """Whether the file only makes sense with a row on each line and its quotation marks as plain text."""
        try:
            for _ in self._reader():
                pass
        except csv.Error:
            rows = islice(self._source.lines(), self._header_row, None)
            return len({line.count(self._delimiter) for line in rows if line.strip()}) == 1
        return False


def _find_header(head: list[str], wanted: set[str]) -> tuple[str, int, list[str]]:
    """The delimiter, the header's row (0 if there is none) and its cells."""
    tables = {mark: list(csv.reader(head, delimiter=mark, skipinitialspace=True)) for mark in DELIMITERS}

    # Best is the row that names the most columns we know, among them one of text.
    best, found = 0.0, None
    for mark, rows in tables.items():
        for row, cells in enumerate(rows, 1):
            names = {fold(cell) for cell in cells if len(cell) < 100}
            known = names & (KNOWN_NAMES | wanted)
            # One familiar word could be a post, or a note above the table; it counts only at the top.
            if len(known) > 1 or (known and (row == 1 or _follows_notes(rows, row))):
                is_whole = mark != ONE_COLUMN or not re.search(r"[\t,;|]", cells[0])
                score = (len(known) + 0.5 * bool(names & (TEXT_NAMES | wanted))) * is_whole
                if score > best:
                    best, found = score, (mark, row, cells)
    if found:
        mark, row, cells = found
        return ONE_COLUMN if len(cells) == 1 else mark, row, cells

    # Otherwise go by shape: the delimiter that gives nearly every row the same width.
    for mark, rows in tables.items():
        widths = Counter(len(cells) for cells in rows if "".join(cells).strip())
        for width, count in widths.most_common(1):
            if (width > 1 and count >= 0.7 * widths.total()) or mark == ONE_COLUMN:
                row, cells = next((row, cells) for row, cells in enumerate(rows, 1) if len(cells) == width)
                return (mark, row, cells) if _could_be_header(cells) else (mark, 0, [""] * width)
    return ONE_COLUMN, 0, []


def _follows_notes(rows: list[list[str]], row: int) -> bool:
    """Whether all the rows above are narrower, as titles and export details are."""
    widths = [sum(bool(cell.strip()) for cell in cells) for cells in rows[:row]]
    return max(widths[:-1]) < widths[-1] or widths[-2] == 0


def _could_be_header(cells: list[str]) -> bool:
    if [cell for cell in cells if cell] == [str(number) for number in range(len(cells) - (not cells[0]))]:
        return True  # a data frame whose columns were never named
    name = r"|[^\W\d][\w.:()/-]*( [\w.:()/-]+){0,2}" if len(cells) > 1 else r"[^\W\d]\w*"
    return all(re.fullmatch(name, cell.strip()) for cell in cells)


def _unique_names(header: list[str]) -> list[str]:
    """A column with no name of its own goes by its number."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip()
        names[name if name and name not in names else f"column {number}"] = None
    return list(names)
