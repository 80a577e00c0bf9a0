"""The archive that Mastodon gives its users."""

import html
import re
from collections.abc import Iterator

from deprisk_desktop.domain.posts import IncomingPost, Item, RowProblem
from deprisk_desktop.importers.cells import as_name, as_text
from deprisk_desktop.importers.json_records import json_items
from deprisk_desktop.importers.layout import SOMEONE_ELSES, Layout, inside, joined, keys_in
from deprisk_desktop.importers.source import Source

PUBLIC = ("activitystreams#Public", "as:Public")


class MastodonOutbox(Layout):
    title = "Mastodon archive"
    in_parts = alone = one_person = True

    @staticmethod
    def recognises(source: Source, head: str) -> bool:
        keys = keys_in(head) if head.lstrip().startswith("{") else set()
        return "orderedItems" in keys and ("object" in keys or source.file.name == "outbox.json")

    def items(self) -> Iterator[Item]:
        for row, item in json_items(self.source, "orderedItems.item"):
            if inside(item, "type") == "Announce":
                yield RowProblem(row, SOMEONE_ELSES)
            elif not isinstance(note := inside(item, "object"), dict):
                yield RowProblem(row, "not a post")
            elif not any(
                mark in str(part.get(key)) for mark in PUBLIC for part in (note, item) for key in ("to", "cc")
            ):
                yield RowProblem(row, "a direct or followers-only message")
            else:
                text = joined(as_text(note.get("summary")), _words(as_text(note.get("content"))))
                author = as_name(note.get("attributedTo") or item.get("actor"))
                post = IncomingPost(row, text, "toot", as_name(note.get("id")), author)
                if address := re.fullmatch(r"https?://([^/]+)/(?:users/|@)([^/]+)", author or ""):
                    post.alias = f"{address[2]}@{address[1]}"
                yield from self.dated(post, note.get("published") or item.get("published"))


def _words(content: str) -> str:
    """Mastodon writes its own HTML, with only paragraphs, breaks and links."""
    lines = re.sub(r"<br\s*/?>", "\n", content.replace("</p>", "\n\n"))
    return html.unescape(re.sub(r"<[^<>]*>", "", lines)).strip()
