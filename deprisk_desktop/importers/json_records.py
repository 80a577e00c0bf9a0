"""JSON and JSON Lines, told apart by their content and streamed."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO, Any

import ijson
import numpy as np
import orjson

from deprisk_desktop.domain.posts import RowProblem
from deprisk_desktop.importers.columns import BODY_NAMES, TEXT_NAMES, fold
from deprisk_desktop.importers.source import SAMPLE_BYTES, Record, Source

NESTED_LEVELS = 2
RECORDS_FOR_COLUMNS = 1000
DEEPEST_NESTING = 200
LARGEST_ITEM = 100_000_000  # bytes
_NOT_MARKS = bytes(set(range(256)) - set(b'"[]{}'))
_STEPS = np.array([(byte in b"[{") - (byte in b"]}") for byte in range(256)])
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
        watch = None if self._prefix in ("", "item") else self._only_list
        for row, value in (
            json_lines(self._source) if self._by_line else json_items(self._source, self._prefix, "", watch)
        ):
            if isinstance(value, dict):
                yield from (Record(row, flattened(post, NESTED_LEVELS)) for post in _posts_in(value))
            elif isinstance(value, str) and not self._by_line:
                yield Record(row, {"text": value})
            else:
                yield RowProblem(row, "not a valid JSON object")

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
                for event in islice(ijson.parse(_Checked(self._source, stream), multiple_values=True), 100_000):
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
            raise self._source.no_posts("it is not a list of posts", _ONE_LIST)
        return lists[0]


def json_lines(source: Source) -> Iterator[tuple[int, Any]]:
    for row, line in enumerate(source.lines(), 1):
        if not line.isspace():
            yield row, parsed(line)


def json_items(
    source: Source, prefix: str, after: str = "", watch: Callable[[Iterator[Event]], Iterator[Event]] | None = None
) -> Iterator[tuple[int, Any]]:
    """The values at ijson's prefix, numbered from 1. The JSON starts `after` that character."""
    row = 0
    try:
        with source.opened() as stream:
            while after and stream.read(1) not in (after, ""):
                pass
            data = _Checked(source, stream)
            events = watch(ijson.parse(data, multiple_values=True)) if watch else data
            for row, item in enumerate(ijson.items(events, prefix, **({} if watch else {"multiple_values": True})), 1):
                data.since_item = 0
                yield row, item
    except ijson.JSONError, UnicodeError:
        raise source.unreadable(
            f"its JSON is broken or cut short at item {row + 1}",
            "Look there for a stray comma, a comment, NaN or a missing bracket, or export the file again",
        ) from None


class _Checked:
    """Text as the UTF-8 that ijson reads, within limits that ijson does not have."""

    def __init__(self, source: Source, stream: IO[str]) -> None:
        self._source, self._stream = source, stream
        self._depth = self._quotes = self.since_item = 0

    def read(self, size: int) -> bytes:
        text = self._stream.read(size)
        while text.endswith("\\") and (more := self._stream.read(1)):  # an escape stays whole
            text += more
        data = text.encode()
        marks = np.frombuffer(re.sub(rb"\\.", b"", data).translate(None, _NOT_MARKS), np.uint8)
        quotes = self._quotes + np.cumsum(marks == ord('"'))
        depths = self._depth + np.cumsum(_STEPS[marks] * (quotes % 2 == 0))
        if len(marks):
            self._depth, self._quotes = int(depths[-1]), int(quotes[-1])
        self.since_item += len(data)
        if depths.max(initial=0) > DEEPEST_NESTING:
            raise self._source.unreadable(f"its JSON is nested over {DEEPEST_NESTING} deep", _ONE_LIST)
        if self.since_item > LARGEST_ITEM:
            raise self._source.unreadable(f"one item of its JSON is over {LARGEST_ITEM // 10**6} MB", _ONE_LIST)
        return data


def _names_text_in_list(event: Event) -> bool:
    path, kind, value = event
    return kind == "map_key" and ".item" in path and fold(value) in BODY_NAMES


def _is_json_lines(head: str) -> bool:
    """Several lines, of which an early one is a whole object, and no list that the first one opens."""
    lines = re.split(r"[\r\n]+", head, maxsplit=5)
    if len(lines) < 2 or head.startswith("[") or lines[0].rstrip().endswith(("[", "{")):
        return False
    return any(isinstance(parsed(line), dict) for line in lines[:5])


def parsed(line: str) -> Any:
    with contextlib.suppress(orjson.JSONDecodeError):
        return orjson.loads(line)
    try:  # what exporters write beyond the standard: NaN, raw control characters, half an emoji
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


def flattened(record: dict[str, Any], levels: int) -> dict[str, Any]:
    """{"user": {"name": ...}} becomes the column `user.name`."""
    cells = {}
    for name, value in record.items():
        if not isinstance(value, dict):
            cells[name] = value
        elif levels:
            cells |= {f"{name}.{inner}": cell for inner, cell in flattened(value, levels - 1).items()}
    return cells
