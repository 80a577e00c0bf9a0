"""What the formats with a fixed layout share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from deprisk_desktop.domain.posts import PLACEHOLDERS, IncomingPost, Item, RowProblem
from deprisk_desktop.importers import dates
from deprisk_desktop.importers.cells import as_name, as_text
from deprisk_desktop.importers.source import Source

NOT_AN_OBJECT = "not a valid JSON object"
SOMEONE_ELSES = "a repost of someone else's words"
_KEY = re.compile(r'(?<!\\)"([\w$@]+)"\s*:')


class Layout(ABC):
    title: str
    dataset = ""  # for all files of the format, where its ids are unique among them
    in_parts = False  # several files make one whole, which takes the name of their folder or archive
    alone = False  # nothing else in its folder or archive is posts, and some of it may be private
    one_person = False  # all its posts are one person's, who is known by the dataset if the files name nobody
    scheme = ""  # of the labels that it may hold

    def __init__(self, source: Source, date_order: dates.DateOrder | None = None) -> None:
        self.source, self.date_order = source, date_order

    @staticmethod
    @abstractmethod
    def recognises(source: Source, head: str) -> bool: ...

    @abstractmethod
    def items(self) -> Iterator[Item]: ...

    def dated(self, post: IncomingPost, date: Any) -> Iterator[Item]:
        if text := as_name(date):
            post.time = dates.parse_time(text, self.date_order)
            if post.time is None:
                yield RowProblem(post.row, dates.UNREADABLE, skipped=False)
        yield post


def keys_in(head: str) -> set[str]:
    """Those of any JSON objects."""
    return set(_KEY.findall(head))


def inside(value: Any, *keys: str) -> Any:
    """None, wherever a file departs from its layout."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def unescaped(value: Any) -> str:
    """Reddit and X escape just these three characters. Reddit's editor also leaves invisible spaces."""
    if "&" not in (text := as_text(value)):
        return text
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").replace("&#x200B;", "").strip()


def joined(title: str, body: str) -> str:
    if not title or (body.startswith(title) and not body.removeprefix(title)[:1].isalnum()):
        return body
    return f"{title}\n\n{body}" if body and body not in PLACEHOLDERS else title
