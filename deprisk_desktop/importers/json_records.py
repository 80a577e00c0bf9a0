"""JSON and JSON Lines, told apart by their content and streamed."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

import ijson

from deprisk_desktop.domain.posts import RowProblem
from deprisk_desktop.importers.columns import BODY_NAMES, TEXT_NAMES, fold
from deprisk_desktop.importers.source import SAMPLE_BYTES, Record, Source

NESTED_LEVELS = 2
RECORDS_FOR_COLUMNS = 1000
_ONE_LIST = 'Save it as one list with an object for each post (in pandas, orient="records")'

Event = tuple[str, str, Any]  # ijson's path, kind and value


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
                yield from (Record(row, _flattened(post, NESTED_LEVELS)) for post in _posts_in(value))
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
                data = _Utf8(self._source, stream)
                if self._prefix in ("", "item"):
                    items = ijson.items(data, self._prefix, multiple_values=True)
                else:
                    items = ijson.items(self._only_list(ijson.parse(data, multiple_values=True)), self._prefix)
                for row, item in enumerate(items, 1):
                    yield row, item
        except ijson.JSONError, UnicodeError:
            raise self._source.unreadable(
                f"its JSON is broken or cut short at item {row + 1}",
                "Look there for a stray comma, a comment, NaN or a missing bracket, or export the file again",
            ) from None

    def _only_list(self, events: Iterator[Event]) -> Iterator[Event]:
        """Reading one list of several would lose the others' posts without a word."""
        for event in events:
            if _names_text_in_list(event) and not event[0].startswith(self._prefix):
                raise self._source.unreadable("it holds several separate lists of posts", _ONE_LIST)
            yield event

    def _find_posts(self) -> str:
        """Where an outer object keeps its list of posts, or "" if the object is itself a post."""
        lists: list[str] = []
        with self._source.opened() as stream:
            try:
                for event in islice(ijson.parse(_Utf8(self._source, stream), multiple_values=True), 100_000):
                    path, kind, _ = event
                    if _names_text_in_list(event):
                        return path[: path.index(".item") + len(".item")]
                    if kind == "string" and fold(path) in BODY_NAMES and path != "message":  # not a server's status
                        return ""
                    if kind == "start_map" and path.endswith(".item"):
                        lists.append(path)
            except ijson.JSONError:
                return ""  # reading the records reports it, with its place
        if len(set(lists)) != 1:
            raise self._source.unreadable("it is not a list of posts", _ONE_LIST)
        return lists[0]


class _Utf8:
    """ijson reads UTF-8 bytes only."""

    def __init__(self, source: Source, stream: IO[str]) -> None:
        self._source, self._stream = source, stream
        source.bytes_read = 0

    def read(self, size: int) -> bytes:
        text = self._stream.read(size)
        self._source.bytes_read += len(text)
        return text.encode()


def _names_text_in_list(event: Event) -> bool:
    path, kind, value = event
    return kind == "map_key" and ".item" in path and fold(value) in BODY_NAMES


def _is_json_lines(head: str) -> bool:
    """Several lines, of which an early one is a whole object, and no list that the first one opens."""
    lines = re.split(r"[\r\n]+", head, maxsplit=5)
    if len(lines) < 2 or head.startswith("[") or lines[0].rstrip().endswith(("[", "{")):
        return False
    return any(isinstance(_parsed(line), dict) for line in lines[:5])


def _parsed(line: str) -> Any:
    try:
        return json.loads(line, strict=False)
    except ValueError, RecursionError:
        return None


def _is_post(value: Any) -> bool:
    return isinstance(value, dict) and any(isinstance(v, str) and fold(k) in TEXT_NAMES for k, v in value.items())


def _posts_in(record: dict[str, Any]) -> list[dict[str, Any]]:
    """A record with no text of its own may wrap a post, or list one person's posts, which share its other values."""
    if not _is_post(record):
        inner = {name: v if isinstance(v, list) else [v] for name, v in record.items()}
        if holders := [name for name, values in inner.items() if any(map(_is_post, values))]:
            shared = {name: value for name, value in record.items() if name not in holders}
            if "id" in shared and isinstance(record[holders[0]], list):  # beside a list of posts, it is the person's
                shared.setdefault("user_id", shared.pop("id"))
            return [shared | post for name in holders for post in inner[name] if isinstance(post, dict)]
    return [record]


def _flattened(record: dict[str, Any], levels: int) -> dict[str, Any]:
    """{"user": {"name": ...}} becomes the column `user.name`."""
    cells = {}
    for name, value in record.items():
        if not isinstance(value, dict):
            cells[name] = value
        elif levels:
            cells |= {f"{name}.{inner}": cell for inner, cell in _flattened(value, levels - 1).items()}
    return cells
