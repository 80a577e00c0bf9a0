"""Remove all that a project holds of one person, and keep a keyed hash by which to refuse them later."""

import functools
import hmac
import json
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlite_utils import Database

from deprisk_desktop.domain.participants import account_key
from deprisk_desktop.store import imports, participants

_EACH = "(SELECT value FROM json_each(?1))"


@dataclass(frozen=True)
class Traces:
    names: list[str]  # every one that the project knows them by
    people: list[int]
    posts: list[int]
    turns: int  # in other people's threads
    listed: bool  # on the roster, or in a truth file
    sources: list[str]
    heads: list[str]  # by hash


def hasher(db: Database) -> Callable[[str], bytes]:
    (secret,) = db.execute("SELECT value FROM settings WHERE name = 'secret'").fetchone()
    return functools.lru_cache(100_000)(
        lambda name: hmac.digest(secret, f"\1{account_key(name)}".encode(), "sha256")[:16]
    )


def erased(db: Database) -> Callable[[str | None], bool]:
    hashes, hashed = {each for (each,) in db.execute("SELECT hash FROM erased")}, hasher(db)
    return lambda name: bool(hashes and name and hashed(name) in hashes)


def traces_of(db: Database, name: str) -> Traces:
    roster, person = participants.roster(db), participants.people_by_name(db)
    own = person.get(name) or person.get(account_key(name))
    rows = db.execute("SELECT id, source_id, alias, study_id FROM people WHERE id = ?", [own]).fetchall()
    account = roster.get(account_key(name))
    if study_id := rows[0][3] if rows else account and account.study_id:
        rows = db.execute("SELECT id, source_id, alias, study_id FROM people WHERE study_id = ?", [study_id]).fetchall()
    names = [each for row in rows for each in row[1:] if each] or [name]
    names = list(dict.fromkeys([*names, *(a.name for a in roster.values() if a.study_id == study_id)]))
    people = [row[0] for row in rows]

    def column(sql: str, values: object) -> list[Any]:
        return [value for (value,) in db.execute(sql, [json.dumps(values)])]

    posts, hashes = (
        column(f"SELECT id FROM posts WHERE person IN {_EACH}", people),
        [hasher(db)(n).hex() for n in names],
    )
    spoken = f"FROM turns JOIN threads ON threads.id = thread WHERE lower(hex(author)) IN {_EACH}"
    files = (
        f"SELECT DISTINCT file FROM imports WHERE file <> '' AND id IN (SELECT import FROM posts WHERE id IN {_EACH})"
    )
    return Traces(
        names,
        people,
        posts,
        column(f"SELECT count(*) {spoken}", hashes)[0],
        bool(study_id or column(f"SELECT 1 FROM truths WHERE subject IN {_EACH}", names)),
        column(files, posts)
        + column(f"SELECT DISTINCT file FROM imports WHERE id IN (SELECT import {spoken})", hashes),
        column(f"SELECT DISTINCT head FROM lessons WHERE post IN {_EACH}", posts),
    )


def erase(db: Database, traces: Traces) -> None:
    """Deleting a post or a person takes all that refers to them with it. The file must then be rewritten."""
    hashes = list(map(hasher(db), traces.names))
    db.conn.executemany("INSERT OR IGNORE INTO erased VALUES (?)", ((each,) for each in hashes))
    db.conn.executemany("UPDATE turns SET text = '[erased]', author = NULL WHERE author = ?", ((h,) for h in hashes))
    for statement, values in (
        (
            f"INSERT INTO search (search, rowid, text) SELECT 'delete', post, text FROM texts WHERE post IN {_EACH}",
            traces.posts,
        ),
        (f"DELETE FROM posts WHERE id IN {_EACH}", traces.posts),
        (f"DELETE FROM people WHERE id IN {_EACH}", traces.people),
        *(
            (f"DELETE FROM {table} WHERE {name} IN {_EACH}", traces.names)
            for table, name in (
                ("accounts", "name"),
                ("assessments", "who"),
                ("truths", "subject"),
                ("sequences", "timeline"),
            )
        ),
    ):
        db.execute(statement, [json.dumps(values)])
    db.execute("INSERT INTO search (search) VALUES ('optimize')")  # until then, the index keeps deleted words
    _forget_posts(db, traces.posts)
    imports.drop_unused(db)
    _blank_names(db, traces.names)


def _forget_posts(db: Database, posts: list[int]) -> None:
    """A sample knows each post's band, and a prompt its examples' answers."""
    for number, stored in db.execute("SELECT id, frame FROM draws").fetchall():
        frame = np.frombuffer(zlib.decompress(stored), "<u2").copy()
        frame[[post for post in posts if post < len(frame)]] = 0
        db.execute("UPDATE draws SET frame = ? WHERE id = ?", [zlib.compress(frame.tobytes()), number])
    for number, stored in db.execute("SELECT id, recipe FROM runs").fetchall():
        recipe = json.loads(stored)
        for example in recipe.get("examples", ()):
            example["answers"] = [] if example["post"] in posts else example["answers"]
        db.execute("UPDATE runs SET recipe = ? WHERE id = ?", [json.dumps(recipe), number])


def _blank_names(db: Database, names: list[str]) -> None:
    """Files are often named after their person. A short or numeric name could be anything, and is left."""
    telling = [
        re.escape(name) for name in sorted(names, key=len, reverse=True) if len(name) > 2 and not name.isdecimal()
    ]
    if not telling:
        return
    pattern = re.compile(rf"(?<![^\W_])({'|'.join(telling)})(?![^\W_])", re.IGNORECASE)
    db.conn.create_function("blanked", 2, lambda text, mark: text and pattern.sub(mark, text))
    for table, column, mark in (
        ("imports", "file", "'[erased]'"),
        ("imports", "member", "'[erased]'"),
        ("datasets", "name", "'[erased ' || id || ']'"),
        ("post_fields", "value", "'[erased]'"),
        ("log", "place", "'[erased]'"),
        ("log", "detail", "'[erased]'"),
        ("codes", "note", "'[erased]'"),
        ("follow_ups", "decision", "'[erased]'"),
    ):
        db.execute(
            f"UPDATE {table} SET {column} = blanked({column}, {mark}) WHERE {column} <> blanked({column}, {mark})"
        )
