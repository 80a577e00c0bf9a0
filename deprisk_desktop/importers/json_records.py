"""JSON and JSON Lines, told apart by their content and streamed."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

import ijson

from deprisk_desktop.domain.posts import RowProblem
from deprisk_desktop.importers.columns import TEXT_NAMES, fold
from deprisk_desktop.importers.source import SAMPLE_BYTES, Record, Source

NESTED_LEVELS = 2
RECORDS_FOR_COLUMNS = 1000


class JsonTable:
    def __init__(self, source: Source) -> None:
        self._source = source
        with source.opened() as stream:
            head = stream.read(SAMPLE_BYTES).strip()
        self._by_line = not head or _is_json_lines(head)
        self._prefix = "item" if self._by_line or head.startswith("[") else self._find_posts()
        records = (record for record in islice(self.records(), RECORDS_FOR_COLUMNS) if isinstance(record, Record))
        self.columns = list(dict.fromkeys(name for record in records for name in record.cells))

    def records(self) -> Iterator[Record | RowProblem]:
        for row, value in self._lines() if self._by_line else self._items():
            if isinstance(value, dict):
                yield Record(row, _flattened(value, NESTED_LEVELS))
            elif isinstance(value, str) and not self._by_line:
                yield Record(row, {"text": value})
            else:
                yield RowProblem(row, "not a valid JSON object")

    def _lines(self) -> Iterator[tuple[int, Any]]:
        for row, line in enumerate(self._source.lines(), 1):
            if line.strip():
                yield row, _parsed(line)

    def _items(self) -> Iterator[tuple[int, Any]]:
        row = 0
        try:
            with self._source.opened() as stream:
                items = ijson.items(_Utf8(self._source, stream), self._prefix, multiple_values=True)
                for row, item in enumerate(items, 1):
                    yield row, item
        except (ijson.JSONError, UnicodeError):
            raise self._source.unreadable(
                f"its JSON is broken or cut short at item {row + 1}",
                "Look there for a stray comma, a comment, NaN or a missing bracket, or export the file again",
            ) from None

    def _find_posts(self) -> str:
        """Where an outer object keeps its list of posts, or "" if the object is itself a post."""
        lists: list[str] = []
        with self._source.opened() as stream:
            try:
                for prefix, event, value in islice(ijson.parse(_Utf8(self._source, stream)), 100_000):
                    if event == "start_map" and prefix.endswith(".item"):
                        lists.append(prefix)
                    elif event == "map_key" and fold(value) in TEXT_NAMES - {"title"} and prefix in lists[-1:]:
                        return prefix
                    elif event == "string" and fold(prefix) in TEXT_NAMES - {"title"}:
                        return ""
            except ijson.JSONError:
                pass  # reading the records reports it, with its place
        return lists[0] if lists else ""


class _Utf8:
    """ijson reads UTF-8 bytes only."""

    def __init__(self, source: Source, stream: IO[str]) -> None:
        self._source, self._stream = source, stream
        source.bytes_read = 0

    def read(self, size: int) -> bytes:
        text = self._stream.read(size)
        self._source.bytes_read += len(text)
        return text.encode()


def _is_json_lines(head: str) -> bool:
    """Several lines, of which an early one is a whole object, and no list that the first one opens."""
    lines = re.split(r"[\r\n]+", head, maxsplit=5)
    if len(lines) < 2 or head.startswith("[") or lines[0].rstrip().endswith(("[", "{")):
        return False
    return any(isinstance(_parsed(line), dict) for line in lines[:5])


def _parsed(line: str) -> Any:
    try:
        return json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return None


def _flattened(record: dict[str, Any], levels: int) -> dict[str, Any]:
    """{"user": {"name": ...}} becomes the column `user.name`."""
    cells = {}
    for name, value in record.items():
        if not isinstance(value, dict):
            cells[name] = value
        elif levels:
            cells |= {f"{name}.{inner}": cell for inner, cell in _flattened(value, levels - 1).items()}
    return cells
