"""A Bluesky feed, as its interface gives it: one page, or several."""

from collections.abc import Iterator

from deprisk_desktop.domain.posts import IncomingPost, Item, RowProblem
from deprisk_desktop.importers.cells import as_name, as_text
from deprisk_desktop.importers.json_records import json_items
from deprisk_desktop.importers.layout import SOMEONE_ELSES, Layout, inside, keys_in
from deprisk_desktop.importers.source import Source


class BlueskyFeed(Layout):
    title, dataset = "Bluesky feed", "bluesky"

    @staticmethod
    def recognises(source: Source, head: str) -> bool:
        return {"feed", "post", "record", "did"} <= keys_in(head)

    def items(self) -> Iterator[Item]:
        pages = self.source.head().lstrip().startswith("[")
        for row, item in json_items(self.source, "item." * pages + "feed.item"):
            post, reason = inside(item, "post"), inside(item, "reason")
            if reason is not None and "reasonPin" not in str(inside(reason, "$type")):  # a pinned post is their own
                yield RowProblem(row, SOMEONE_ELSES)
            elif not isinstance(record := inside(post, "record"), dict):
                yield RowProblem(row, "not a post")
            else:
                author, handle = (as_name(inside(post, "author", key)) for key in ("did", "handle"))
                incoming = IncomingPost(
                    row, as_text(record.get("text")), "post", as_name(post.get("uri")), author, alias=handle
                )
                yield from self.dated(incoming, record.get("createdAt"))
