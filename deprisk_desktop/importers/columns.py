"""Which column holds what: guessed from names and contents, for the user to correct."""

import functools
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from deprisk_desktop.importers.cells import as_text

# For each role, the names that files use, best first, as `fold` leaves them.
NAMES = {
    "text": (
        "fulltext text selftext body post content posttext postbody message comment commenttext tweet tweettext "
        "entry posts recordtext"
    ),
    "title": "title posttitle headline",
    "author": (
        "author user userid authorid username authorname screenname userscreenname authorusername authorhandle "
        "participant participantid subjectid person personid handle account"
    ),
    "date": (
        "createdutc createdat datetime date timestamp created postedat postdate posted published time postedon "
        "dateposted createdon datecreated createddate createdtime publishedat publishedon sentat entrydate"
    ),
    "community": "subreddit community subredditname forum board channel",
    "id": "idstr id postid commentid tweetid messageid",
    "position": "position postindex order",
}
KNOWN_NAMES = {name for names in NAMES.values() for name in names.split()}
BODY_NAMES = set(NAMES["text"].split())
TEXT_NAMES = BODY_NAMES | set(NAMES["title"].split())
# One file can keep its words under either name, row by row: submissions and comments, long tweets and short.
ALTERNATIVES = {"selftext": ("selftext", "body"), "body": ("selftext", "body"), "full_text": ("full_text", "text")}
SENTENCE_WORDS = 3


@dataclass(frozen=True)
class Columns:
    """The column for each role. None leaves it to be guessed, and "" says that there is none."""

    text: str | None = None
    title: str | None = None
    author: str | None = None
    date: str | None = None
    community: str | None = None
    id: str | None = None
    position: str | None = None


@functools.lru_cache(4096)
def fold(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def find_column(name: str, columns: list[str]) -> str | None:
    """The column that the user means: by its name, its name spelled loosely, or its number."""
    matches = [name] if name in columns else [column for column in columns if fold(column) == fold(name)]
    if not matches and name.isdecimal() and 1 <= int(name) <= len(columns):
        return columns[int(name) - 1]
    return matches[0] if matches else None


def guess_columns(given: dict[str, str], columns: list[str], sample: list[dict[str, Any]]) -> Columns:
    """Complete the roles that the user gave."""
    values = {column: [text for cells in sample if (text := as_text(cells.get(column)))] for column in columns}
    words = {column: sum(len(t.split()) for t in texts) / (len(texts) or 1) for column, texts in values.items()}
    roles = dict(given)
    for role in (role for role in NAMES if role not in given):
        free = [column for column in columns if column not in roles.values()]
        named = [column for name in NAMES[role].split() for column in free if fold(column) == name]
        if role == "text":
            roles[role] = _guess_text(named, free, words)
        elif role == "title" and fold(roles["text"]) not in BODY_NAMES:
            roles[role] = ""  # beside such a column, "title" could as well be a job's
        else:
            roles[role] = next((column for column in named if _fits(role, values[column])), "")
    return Columns(**roles)


def _guess_text(named: list[str], free: list[str], words: dict[str, float]) -> str:
    wordy = [column for column in free if words[column] >= SENTENCE_WORDS]
    titles = [column for column in free if fold(column) in TEXT_NAMES]
    ranked = [column for column in named if column in wordy] + named + titles
    return ranked[0] if ranked else max(wordy, key=words.__getitem__, default="")


def _fits(role: str, values: list[str]) -> bool:
    if role == "id":  # an "id" that mostly repeats names people, and would merge their posts
        return bool(values) and (len(values) < 4 or len(set(values)) > len(values) / 2)
    return True
