"""Reddit: the Pushshift and Arctic Shift dumps, and the export that a user can ask Reddit for."""

import re
from collections.abc import Iterator

from deprisk_desktop.domain.posts import IncomingPost, Item, RowProblem
from deprisk_desktop.importers import dates
from deprisk_desktop.importers.cells import as_name, as_number, as_text
from deprisk_desktop.importers.delimited import DelimitedTable
from deprisk_desktop.importers.json_records import json_lines, parsed
from deprisk_desktop.importers.layout import NOT_AN_OBJECT, Layout, joined, unescaped
from deprisk_desktop.importers.source import Record, Source

BOTS = {"AutoModerator"}
_USUAL_KEYS = {"id", "author", "subreddit", "created_utc", "title", "selftext", "body", "link_id", "parent_id", "score"}
_REDDITS_OWN_KEYS = {"subreddit_id", "retrieved_on", "retrieved_utc", "author_flair_text", "gilded", "stickied"}
_DUMP_NAME = re.compile(r"R[SC]_\d{4}-\d\d|.*_(submissions|comments)\b|.*\.zst$")
_USUAL_TIMES = range(10**8, 4 * 10**9)


class RedditDump(Layout):
    title = "Reddit dump"

    @staticmethod
    def recognises(source: Source, head: str) -> bool:
        """A researcher's own extract, with columns that they added, is a table."""
        first = next((record for line in head.split("\n", 5)[:5] if isinstance(record := parsed(line), dict)), {})
        if not ({"created_utc", "id"} <= first.keys() and first.keys() & {"selftext", "body", "title"}):
            return False
        return bool(
            first.keys() <= _USUAL_KEYS or first.keys() & _REDDITS_OWN_KEYS or _DUMP_NAME.match(source.file.name)
        )

    def items(self) -> Iterator[Item]:
        for row, fields in json_lines(self.source):
            if not isinstance(fields, dict):
                yield RowProblem(row, NOT_AN_OBJECT)
            elif (community := as_name(fields.get("subreddit"))) and (cause := self.source.excludes(community)):
                yield RowProblem(row, cause)  # at once, since most of a month's dump is not wanted
            elif (author := as_name(fields.get("author"))) in BOTS:
                yield RowProblem(row, "written by a bot")
            else:
                kind, body = ("comment", "body") if "body" in fields else ("post", "selftext")
                text = joined(unescaped(fields.get("title")), unescaped(fields.get(body)))
                post = IncomingPost(row, text, kind, as_name(fields.get("id")), author, community=community)
                if (time := int(as_number(fields.get("created_utc")) or 0)) in _USUAL_TIMES:
                    post.time = time
                    yield post
                else:
                    yield from self.dated(post, fields.get("created_utc"))


class RedditExport(Layout):
    title = "Reddit's personal export"
    in_parts = alone = one_person = True

    @staticmethod
    def recognises(source: Source, head: str) -> bool:
        columns = set(re.findall(r"\w+", head.partition("\n")[0]))
        usual = {"id", "permalink", "date", "subreddit", "body"} <= columns and "author" not in columns
        return usual and bool(columns & {"ip", "gildings"})  # a careful lab deletes the addresses

    def items(self) -> Iterator[Item]:
        table, author = DelimitedTable(self.source), self._account()
        for record in table.records():
            if not isinstance(record, Record):
                yield record
                continue
            row, cells = record
            text, kind = (
                joined(as_text(cells.get("title")), as_text(cells.get("body"))),
                "post" if "title" in table.columns else "comment",
            )
            post = IncomingPost(
                row, text, kind, as_name(cells.get("id")), author, community=as_name(cells.get("subreddit"))
            )
            if self.date_order is None and dates.has_day_and_month(as_text(cells.get("date"))):  # saved again by Excel
                records = (each for each in table.records() if isinstance(each, Record))
                self.date_order = dates.settle_order(as_text(each.cells.get("date")) for each in records)
                if self.date_order is None:
                    raise self.source.ambiguous_dates(row)
            yield from self.dated(post, cells.get("date"))

    def _account(self) -> str | None:
        file = self.source.file.siblings.get("statistics.csv")
        named = file and re.search(r"^account name[,;]([\w-]+)", Source.of(file).head(), re.MULTILINE)
        return named[1] if named else None
