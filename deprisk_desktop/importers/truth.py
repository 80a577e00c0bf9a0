"""Read who is truly positive: eRisk's lines, or two columns under any header."""

import re
from collections.abc import Iterator
from pathlib import Path

from deprisk_desktop.domain.posts import Truth
from deprisk_desktop.importers.files import files_under
from deprisk_desktop.importers.source import Source

_LINE = re.compile(r'"?([^,;\t"]+?)"?[\s,;]+"?(?:(1(?:[.,]0)?|true|yes)|0(?:[.,]0)?|false|no)"?[\s,;]*', re.IGNORECASE)
_HEADER = re.compile(r"\D*[^\W\d]{2}\D*")


def read_truth(path: Path) -> Iterator[Truth]:
    source, said = Source.of(files_under(path)[0]), dict[str, bool]()
    for row, line in enumerate(map(str.strip, source.lines()), 1):
        if match := len(line) < 300 and _LINE.fullmatch(line):
            if said.setdefault(match[1], bool(match[2])) != bool(match[2]):
                raise source.unreadable(f"row {row} contradicts an earlier one", "Give each subject one row")
            yield Truth(match[1], bool(match[2]))
        elif line.strip(",;") and (said or not _HEADER.fullmatch(line[:300])):
            raise source.unreadable(f"row {row} is not a subject followed by 0 or 1", "Give it just those two columns")
