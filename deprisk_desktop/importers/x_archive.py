"""The archive that X gives its users."""

import re
from collections.abc import Iterator

from deprisk_desktop.domain.posts import IncomingPost, Item, RowProblem
from deprisk_desktop.importers.cells import as_name
from deprisk_desktop.importers.json_records import json_items
from deprisk_desktop.importers.layout import NOT_AN_OBJECT, SOMEONE_ELSES, Layout, inside, unescaped
from deprisk_desktop.importers.source import Source


class XArchive(Layout):
    title = "X archive"
    in_parts = alone = one_person = True

    @staticmethod
    def recognises(source: Source, head: str) -> bool:
        return bool(re.match(r"\s*window\.YTD\.tweets?\.part\d+\s*=", head))

    def items(self) -> Iterator[Item]:
        author = self._account()
        for row, item in json_items(self.source, "item", after="="):
            if not isinstance(tweet := inside(item, "tweet") or item, dict):
                yield RowProblem(row, NOT_AN_OBJECT)
            elif (text := unescaped(tweet.get("full_text") or tweet.get("text"))).startswith("RT @"):
                yield RowProblem(row, SOMEONE_ELSES)
            else:
                post = IncomingPost(row, text, "tweet", as_name(tweet.get("id_str") or tweet.get("id")), author)
                yield from self.dated(post, tweet.get("created_at"))

    def _account(self) -> str | None:
        file = self.source.file.siblings.get("account.js")
        accounts = json_items(Source.of(file), "item", after="=") if file else ()
        return next((as_name(inside(item, "account", "username")) for _, item in accounts), None)
