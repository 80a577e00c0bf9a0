"""Which of a table's other columns are kept, and how much each could reveal."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from deprisk_desktop.domain.posts import Privacy
from deprisk_desktop.importers.cells import as_name, as_number
from deprisk_desktop.importers.columns import TEXT_NAMES, fold

MOST_COLUMNS = 40
LONGEST_VALUE = 2000
_NEVER = re.compile(
    r"(^|_)(ip|ipv\d|e_?mail|phone|mobile|password|token)(_|$)|^(unnamed_\d+|index|column_1|index_level_\d)$"
)
_NAMES_SOMEONE = re.compile(
    r"name|user|author|handle|account|(^|_)(id|uri|url|dob|zip|lat|lon)s?(_|$)|link|address|location|postcode|birth"
    r"|initials|^(first|last)$"
)
_IP = re.compile(r"\d{1,3}(\.\d{1,3}){3}|[0-9a-f]{0,4}(:[0-9a-f]{0,4}){4,7}")
_POINTS_TO_SOMEONE = re.compile(r"@\w|://|\bwww\.|/?\b[ur]/\w|(?<![.\d])\d{7}|\d\d:\d\d|\d{3}[ -]\d{3}")


def kept_columns(names: Sequence[str], taken: Collection[str], sample: list[dict[str, Any]]) -> list[str]:
    """Not an index, an address, or the text again. Among hundreds, the numbers are features and not groups."""

    def values(name: str) -> list[str]:
        return [value for cells in sample if (value := as_name(cells.get(name)))]

    free = [
        name for name in names if name not in taken and fold(name) not in TEXT_NAMES and not _NEVER.search(_words(name))
    ]
    free = [name for name in free if not any(map(_IP.fullmatch, values(name)))]
    if len(free) > MOST_COLUMNS:
        free = [name for name in free if any(as_number(value) is None for value in values(name))]
    return free[:MOST_COLUMNS]


def privacy_of(name: str, value: str, author: str | None) -> Privacy:
    if len(value) > 60 or value.count(" ") > 4:
        return Privacy.TEXT
    named = _NAMES_SOMEONE.search(_words(name)) and not re.search("group|condition|arm|site|wave|cohort", name.lower())
    return Privacy.IDENTIFYING if named or value == author or _POINTS_TO_SOMEONE.search(value) else Privacy.PLAIN


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).lower().strip("_")
