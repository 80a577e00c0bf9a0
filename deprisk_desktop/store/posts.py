"""Read posts: their narrow columns, their text, and the search index."""

import json
import re
from collections.abc import Iterator, Sequence

import numpy as np
from sqlite_utils import Database

from deprisk_desktop.domain.posts import TIMELINE_KIND
from deprisk_desktop.domain.results import Names
from deprisk_desktop.store import fields, packs, participants

COLUMNS = np.dtype(
    [("post", "i8"), ("person", "i4"), ("community", "i4"), ("dataset", "i4"), ("time", "f8"), ("position", "f8")]
)


def columns(db: Database) -> np.ndarray:
    """A record for each post, in import order. A participant's accounts are one person."""
    packed = (rows for _, rows in packs.read(db, packs.POSTS))
    posts = np.concatenate([np.empty(0, COLUMNS), *packed, _unpacked(db)], dtype=COLUMNS)
    if merged := participants.merged(db):
        people = np.arange(max(posts["person"].max(initial=0), *merged) + 1)
        people[list(merged)] = [first for first, _ in merged.values()]
        posts["person"] = people[posts["person"]]
    return posts


def pack(db: Database) -> None:
    rows = _unpacked(db)
    for end in range(packs.ROWS, len(rows) + 1, packs.ROWS):
        packs.add(db, packs.POSTS, int(rows["post"][end - 1]), rows[end - packs.ROWS : end])


def _unpacked(db: Database) -> np.ndarray:
    sql = """SELECT id, coalesce(person, 0), coalesce(community, 0), dataset, time, position
             FROM posts WHERE id > ? ORDER BY id"""
    return np.fromiter(db.execute(sql, [packs.last_of(db, packs.POSTS)]), COLUMNS)


def names(db: Database, posts: np.ndarray) -> Names:
    """`posts` are as `columns` gives them."""
    return Names(
        people=dict(db.execute("SELECT id, coalesce(study_id, pseudonym) FROM people")),
        communities=dict(db.execute("SELECT id, name FROM communities ORDER BY name")),
        datasets=dict(db.execute("SELECT id, name FROM datasets")),
        fields=fields.groupings(db, posts),
        assessments=participants.assessments(db),
    )


def count(db: Database) -> int:
    return db.table("posts").count


def texts(db: Database, posts: Sequence[int], characters: int | None = None) -> list[str]:
    """The posts' texts in the order asked for, whole or only their first characters."""
    column = "text" if characters is None else f"substr(text, 1, {characters:d})"
    sql = f"SELECT {column} FROM json_each(?) CROSS JOIN texts ON post = value"
    return [text for (text,) in db.execute(sql, [json.dumps(posts)])]


def source_ids(db: Database, posts: Sequence[int]) -> list[tuple[str | None, str | None]]:
    """What the source called each post and its author."""
    sql = """SELECT posts.source_id, people.source_id FROM json_each(?) CROSS JOIN posts ON posts.id = value
             LEFT JOIN people ON people.id = person"""
    return db.execute(sql, [json.dumps(posts)]).fetchall()


def identities(db: Database, posts: Sequence[int]) -> list[tuple[int, bytes]]:
    sql = "SELECT posts.id, identity FROM json_each(?) CROSS JOIN posts ON posts.id = value"
    return db.execute(sql, [json.dumps(posts)]).fetchall()


def source_names(db: Database) -> dict[int, str]:
    return dict(db.execute("SELECT id, source_id FROM people"))


def timeline_posts(db: Database) -> dict[tuple[str, str], int]:
    """Those of CLPsych timelines, by the source's ids for the timeline and the post."""
    sql = "SELECT substr(kind, ?), source_id, id FROM posts WHERE kind GLOB ? ORDER BY id"
    return {
        (timeline, name): post
        for timeline, name, post in db.execute(sql, [len(TIMELINE_KIND) + 1, f"{TIMELINE_KIND}*"])
    }


def search(db: Database, query: str) -> np.ndarray:
    """The posts that hold every word and "quoted phrase". A word ending in * matches any ending."""
    expression = " ".join(_terms(query))
    rows = db.execute("SELECT rowid FROM search WHERE search MATCH ?", [expression]) if expression else []
    return np.fromiter((post for (post,) in rows), np.int64)


def _terms(query: str) -> Iterator[str]:
    # Quoting every term leaves the user no way to reach FTS5's own syntax.
    for phrase, word in re.findall(r'["“]([^"“”]*)["”]|([^\s"“”]+)', query):
        if words := re.findall(r"[\w\u0300-\u036f]+", phrase or word):
            yield f'"{" ".join(words)}"' + ("*" if word.endswith("*") else "")
