"""Plain text files as diary entries: one a file, or one under each line that is just a date."""

import re
from collections import Counter
from collections.abc import Iterator

from deprisk_desktop.domain.posts import MAX_POST_CHARACTERS, IncomingPost, Item
from deprisk_desktop.importers import dates
from deprisk_desktop.importers.cells import as_text
from deprisk_desktop.importers.columns import KNOWN_NAMES, TEXT_NAMES, fold
from deprisk_desktop.importers.files import TEXT_SUFFIXES
from deprisk_desktop.importers.layout import Layout
from deprisk_desktop.importers.source import Source

_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_. ]?(\d\d)[-_. ]?(\d\d)(?!\d)")
_HEADING = re.compile(r"[#*=\s]*(?:date:\s*)?(.{6,40}?)[#*=:\s]*", re.IGNORECASE)


class Diary(Layout):
    title = "diary"
    in_parts = True

    @staticmethod
    def recognises(source: Source, head: str) -> bool:
        """A spreadsheet saves a table as .txt too."""
        if source.file.plain_name.suffix.lower() not in TEXT_SUFFIXES or re.match(r'\s*(\[\s*)?\{\s*"', head):
            return False
        lines = head.splitlines()[:10]
        if _DAY.fullmatch(source.file.plain_name.stem) and not re.search(r"[\t,;|]", "".join(lines[:1])):
            return True  # even if it opens with a word such as "Entry"
        names = [{fold(cell) for cell in re.split(r"[\t,;|]", line)} for line in lines]
        tabs = {line.count("\t") for line in lines if line.strip()}
        has_header = any(
            each & TEXT_NAMES and (len(each & KNOWN_NAMES) > 1 or not number) for number, each in enumerate(names)
        )
        return not (has_header or (len(lines) > 1 and len(tabs) == 1 and tabs != {0} and not lines[0].startswith("\t")))

    def items(self) -> Iterator[Item]:
        if not (name := self.source.file.plain_name.stem) or "\0" in self.source.head():
            raise self.source.unreadable("it is not plain text", "Save it again as plain text, in UTF-8")
        self._settle_order(name)
        self._entries = Counter[str | None]()
        named = _DAY.search(name)
        date, row, entry, size = "-".join(named.groups()) if named else self._date_in(name), 1, list[str](), 0
        for number, line in enumerate(self.source.lines(), 1):
            if heading := self._date_in(line):
                yield from self._entry(row, date, entry)
                date, row, entry, size = heading, number, [], 0
            elif (size := size + len(line)) - len(line) <= 2 * MAX_POST_CHARACTERS:  # far enough to know it is too long
                entry.append(line)
        yield from self._entry(row, date, entry)

    def _entry(self, row: int, date: str | None, lines: list[str]) -> Iterator[Item]:
        if text := as_text("".join(lines)):
            file, self._entries[date] = self.source.file, self._entries[date] + 1
            name = f"{file.home}/{file.name}" + f" {date}" * bool(date)
            name += f" ({self._entries[date]})" * (self._entries[date] > 1)
            yield from self.dated(IncomingPost(row, text, "entry", name), date)

    def _date_in(self, line: str) -> str | None:
        if len(line) < 80 and (heading := _HEADING.fullmatch(line)) and re.search(r"\d\D+\d", heading[1]):
            return heading[1] if any(dates.parse_time(heading[1], order) for order in dates.ORDERS) else None
        return None

    def _settle_order(self, name: str) -> None:
        written = list(filter(None, map(self._date_in, [name, *self.source.head().splitlines()])))
        if self.date_order is None and any(map(dates.has_day_and_month, written)):
            self.date_order = dates.settle_order([*written, *self.source.file.siblings])
            if self.date_order is None:
                raise self.source.ambiguous_dates(1)
