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
ABOVE_THE_HEADER = "above the header"
ONE_COLUMN = "\x1f"  # a delimiter that text does not hold
DELIMITERS = ("\t", ",", ";", "|", ONE_COLUMN)
CONVERSATION_HEADER = ["", "0", "1", "2"]
_FILLER = re.compile(r"|```[a-z]*|sep=.?")  # an empty row, a pasted code fence, or a hint for Excel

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
            if row == self._header_row or _FILLER.fullmatch("".join(cells).strip()):
                continue
            if row < self._header_row:
                yield RowProblem(row, ABOVE_THE_HEADER)
            elif self._is_conversation:  # sliding windows over conversations: each turn appears in several rows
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
        """Whether each line is a whole row, which reading quotation marks as CSV's would break or merge."""
        lines = islice(self._source.lines(), self._header_row, None)
        if len({line.count(self._delimiter) for line in lines if line.strip()}) != 1:
            return False
        try:
            return any("\n" in cell and self._delimiter in cell for cells in self._reader() for cell in cells)
        except csv.Error:
            return True


def _find_header(head: list[str], wanted: set[str]) -> tuple[str, int, list[str]]:
    """The delimiter, the header's row (0 if there is none) and its cells."""
    tables = {mark: list(csv.reader(head, delimiter=mark, skipinitialspace=True)) for mark in DELIMITERS}
    candidates = [(mark, row) for mark, rows in tables.items() for row in range(1, len(rows) + 1)]
    scores = [_header_score(tables[mark], row, wanted) for mark, row in candidates]
    if any(scores):
        mark, row = candidates[scores.index(max(scores))]
        cells = tables[mark][row - 1]
        return ONE_COLUMN if len(cells) == 1 else mark, row, cells

    # No name is familiar, so go by shape: the delimiter that gives nearly every row the same width.
    for mark, rows in tables.items():
        widths = Counter(len(cells) for cells in rows if "".join(cells).strip())
        for width, count in widths.most_common(1):
            if (width > 1 and count >= 0.7 * widths.total()) or mark == ONE_COLUMN:
                row, cells = next((row, cells) for row, cells in enumerate(rows, 1) if len(cells) == width)
                return (mark, row, cells) if _could_be_header(cells, rows[row:]) else (mark, 0, [""] * width)
    return ONE_COLUMN, 0, []


def _header_score(rows: list[list[str]], row: int, wanted: set[str]) -> float:
    """How many columns this row names that we know, one of text counting for more."""
    cells = rows[row - 1]
    known = {fold(cell) for cell in cells if len(cell) < 100} & (KNOWN_NAMES | wanted)
    if not known or (len(cells) == 1 and re.search(r"[\t,;|]", cells[0])):
        return 0
    # One familiar word could as well be a post, a value such as "comment", or a note above the table.
    if len(known) == 1 and not (
        _follows_notes(rows, row) and (known <= wanted or not _looks_like_data(cells, rows[row:]))
    ):
        return 0
    return len(known) + 0.5 * bool(known & (TEXT_NAMES | wanted))


def _follows_notes(rows: list[list[str]], row: int) -> bool:
    """Whether any rows above are narrower, as titles and export details are."""
    *above, width = (sum(bool(cell.strip()) for cell in cells) for cells in rows[:row])
    return max(above, default=0) < width or (len(above) == 2 and above[-1] == 0)


def _looks_like_data(cells: list[str], below: list[list[str]]) -> bool:
    """A header has no date or sentence in it, and its cells do not recur down their columns."""
    if any(len(cell.split()) > 5 or re.search(r"\d[/.:-]\d+[/.:-]\d|\d{9}", cell) for cell in cells):
        return True
    return any(a == b != "" for other in below if other != cells for a, b in zip(cells, other, strict=False))


def _could_be_header(cells: list[str], below: list[list[str]]) -> bool:
    if [cell for cell in cells if cell] == [str(number) for number in range(len(cells) - (not cells[0]))]:
        return True  # a data frame whose columns were never named
    name = r"|[^\W\d][\w.:()/-]*( [\w.:()/-]+)?" if len(cells) > 1 else r"[^\W\d]\w*"
    return all(re.fullmatch(name, cell.strip()) for cell in cells) and not _looks_like_data(cells, below)


def _unique_names(header: list[str]) -> list[str]:
    """A column with no name of its own goes by its number."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip()
        names[name if name and name not in names else f"column {number}"] = None
    return list(names)
