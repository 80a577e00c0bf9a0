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

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.participants import account_key
from deprisk_desktop.store import imports, participants

_EACH = "(SELECT value FROM json_each(?1))"
_MOST_ARMS = 12


@dataclass(frozen=True)
class Traces:
    shown_as: str
    names: list[str]  # every one that the project knows them by
    scored: list[str]  # those under which their questionnaires may be kept
    people: list[int]
    posts: list[int]
    turns: int  # in other people's threads
    listed: bool  # on the roster, in a truth file, or in a table of scores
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
    """A participant is all their accounts, and an account all its spellings, as later imports will refuse them."""
    roster, key = participants.roster(db), account_key(name)
    rows = db.execute("SELECT id, study_id, pseudonym, source_id, alias FROM people").fetchall()

    def owner(row: tuple[Any, ...]) -> tuple[str | None, str]:
        return row[1], "" if row[1] else account_key(row[3])

    meant = {owner(row) for row in rows if any(each and account_key(each) == key for each in row[2:])}
    meant |= {(each.study_id, "") for each in roster.values() if key in (each.name, account_key(each.study_id))}
    if len(meant) > 1:
        raise DepRiskError("That name fits more than one person. Give a name that only they have, such as a pseudonym.")
    study_id, _ = chosen = meant.pop() if meant else (None, key)
    own = [row for row in rows if owner(row) == chosen]
    names = [each for row in own for each in row[3:] if each]
    names += [each.name for each in roster.values() if each.study_id == study_id]
    # One participant's study id can be another's account, as where both are numbers.
    names += [study_id] if study_id and account_key(study_id) in names else []
    names, people = list(dict.fromkeys(names or [name])), [row[0] for row in own]
    others = {each.study_id for each in roster.values()} - {study_id}
    scored = [each for each in (*names, study_id) if each and each not in others]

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
        study_id or " and ".join(row[2] for row in own) or "this person",
        names,
        scored,
        people,
        posts,
        column(f"SELECT count(*) {spoken}", hashes)[0],
        bool(study_id or column(f"SELECT 1 FROM truths WHERE subject IN {_EACH}", names))
        or bool(column(f"SELECT 1 FROM assessments WHERE who IN {_EACH}", scored)),
        column(files, posts)
        + column(f"SELECT DISTINCT file FROM imports WHERE id IN (SELECT import {spoken})", hashes),
        column(f"SELECT DISTINCT head FROM lessons WHERE post IN {_EACH}", posts),
    )


def erase(db: Database, traces: Traces) -> None:
    """Deleting a post or a person takes all that refers to them with it. The file must then be rewritten."""
    hashes = list(map(hasher(db), traces.names))
    _blank_names(db, traces.names)
    db.conn.executemany("INSERT OR IGNORE INTO erased VALUES (?)", ((each,) for each in hashes))
    db.conn.executemany("UPDATE turns SET text = '[erased]', author = NULL WHERE author = ?", ((h,) for h in hashes))
    for statement, values in (
        (
            f"INSERT INTO search (search, rowid, text) SELECT 'delete', post, text FROM texts WHERE post IN {_EACH}",
            traces.posts,
        ),
        (f"DELETE FROM posts WHERE id IN {_EACH}", traces.posts),
        (f"DELETE FROM people WHERE id IN {_EACH}", traces.people),
        (f"DELETE FROM assessments WHERE who IN {_EACH}", traces.scored),
        *(
            (f"DELETE FROM {table} WHERE {name} IN {_EACH}", traces.names)
            for table, name in (
                ("accounts", "name"),
                ("truths", "subject"),
                ("sequences", "timeline"),
            )
        ),
    ):
        db.execute(statement, [json.dumps(values)])
    db.execute("INSERT INTO search (search) VALUES ('optimize')")  # until then, the index keeps deleted words
    _forget_posts(db, traces.posts)
    imports.drop_unused(db)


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
        ("log", "place", "'[erased]'"),
        ("log", "detail", "'[erased]'"),
        ("codes", "note", "'[erased]'"),
        ("follow_ups", "decision", "'[erased]'"),
    ):
        db.execute(
            f"UPDATE {table} SET {column} = blanked({column}, {mark}) WHERE {column} <> blanked({column}, {mark})"
        )
    # An author may be called "control". In a column whose values are mostly not people, that word is a group.
    groups = """SELECT field FROM (SELECT DISTINCT field, value FROM post_fields) GROUP BY field
                HAVING count(*) <= ?1 AND avg(value IN (SELECT source_id FROM people)) <= 0.5"""
    db.execute(
        f"""UPDATE post_fields SET value = blanked(value, '[erased]') WHERE value <> blanked(value, '[erased]')
            AND NOT (blanked(value, '') = '' AND field IN ({groups}))""",
        [_MOST_ARMS],
    )


def unlinked_scores(db: Database) -> int:
    """How many ids have questionnaire scores, but no longer a roster row or an account."""
    sql = """SELECT count(DISTINCT who) FROM assessments
             WHERE who NOT IN (SELECT study_id FROM accounts UNION SELECT source_id FROM people)"""
    return db.execute(sql).fetchone()[0]
