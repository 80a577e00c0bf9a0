"""Write a table as CSV, XLSX or JSON Lines, with its data dictionary. Text stays text, and what is missing is blank."""

import csv
import json
import re
import tempfile
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.reports.files import replacing

FORMATS = ("csv", "xlsx", "jsonl")
TEXT, WHOLE, DECIMAL, DAY, TIME = "text", "integer", "decimal", "date", "time"
MOST_SHEET_ROWS, LONGEST_CELL = 1_048_575, 32_767  # Excel's
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)\s*[=+@-]|[\t\r]")

type Rows = Iterable[Sequence[object]]


class Column(NamedTuple):
    name: str
    kind: str
    meaning: str
    values: str = ""


def check_format(path: Path, rows: int) -> str:
    if (kind := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise DepRiskError(f"Data is exported as CSV, XLSX or JSON Lines. End the name with .{', .'.join(FORMATS)}.")
    if kind == "xlsx" and rows > MOST_SHEET_ROWS:
        raise DepRiskError(f"A worksheet holds {MOST_SHEET_ROWS:,} rows. Export as CSV, or filter the posts.")
    return kind


def dictionary_path(path: Path) -> Path | None:
    """A workbook has its dictionary as a sheet."""
    return None if path.suffix.lower() == ".xlsx" else path.with_name(f"{path.stem}.dictionary.csv")


def write_table(path: Path, columns: Sequence[Column], rows: Rows) -> None:
    dictionary = [("column", "type", "meaning", "values"), *columns]
    if not (beside := dictionary_path(path)):
        _write_workbook(path, columns, rows, dictionary)
        return
    names = [column.name for column in columns]
    if check_format(path, 0) == "csv":
        write_csv(path, (row for part in ([names], rows) for row in part))
    else:
        with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
            file.writelines(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows)
    write_csv(beside, dictionary)


def write_csv(path: Path, rows: Rows) -> None:
    """Text that a spreadsheet would run gains a leading apostrophe."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row] for row in rows
        )


def plain(rows: Rows) -> list[list[object]]:
    """With Python's own numbers, and None for NaN."""
    cells = ([cell.item() if isinstance(cell, np.generic) else cell for cell in row] for row in rows)
    return [[None if isinstance(cell, float) and not np.isfinite(cell) else cell for cell in row] for row in cells]


def records(table: Rows) -> list[dict[str, object]]:
    header, *rows = plain(table)
    return [dict(zip(map(str, header), row, strict=True)) for row in rows]


def _write_workbook(path: Path, columns: Sequence[Column], rows: Rows, dictionary: Rows) -> None:
    import xlsxwriter

    as_typed = dict.fromkeys(("strings_to_formulas", "strings_to_urls", "strings_to_numbers"), False)
    # Rows pass through a working file, which must lie where the user chose to put them.
    with replacing(path) as partial, tempfile.TemporaryDirectory(dir=path.parent, prefix=f"{path.name}.") as folder:
        book = xlsxwriter.Workbook(partial, as_typed | {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        sheet, as_day = book.add_worksheet("data"), book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.freeze_panes(1, 0)
        for place, column in enumerate(columns):
            sheet.set_column(place, place, max(12, len(column.name) + 2))
            sheet.write_string(0, place, column.name)
        for number, row in enumerate(rows, 1):
            for place, cell in enumerate(row):
                if isinstance(cell, int | float):
                    sheet.write_number(number, place, cell)
                elif isinstance(cell, str) and cell and columns[place].kind == DAY:
                    sheet.write_datetime(number, place, date.fromisoformat(cell), as_day)
                elif cell and sheet.write_string(number, place, cell) == -2:
                    raise DepRiskError(
                        f"Row {number + 1} has text over a cell's {LONGEST_CELL:,} characters. Export as CSV."
                    )
        sheet = book.add_worksheet("dictionary")
        sheet.set_column(0, 3, 28)
        for number, row in enumerate(dictionary):
            for place, cell in enumerate(row):
                sheet.write_string(number, place, cell)
        book.close()
