"""Moments of change that were annotated or learned, and the sequences of posts round them that came with the data."""

import json
from collections.abc import Iterable
from dataclasses import astuple

import numpy as np
from sqlite_utils import Database

from deprisk_desktop.domain.posts import PostSequence
from deprisk_desktop.domain.ratings import Run

MARKS = np.dtype([("post", "i8"), ("switch", "f4"), ("escalation", "f4")])


def add_marks(db: Database, run: Run, marks: Iterable[tuple[int, float, float]], origin: int | None = None) -> None:
    """1, 0 or NaN for a post's switch and escalation. Those that it has already are kept."""
    db.conn.executemany(
        "INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?)", ((run.id, *mark, origin) for mark in marks)
    )


def marks_of(db: Database, run: Run) -> np.ndarray:
    return np.fromiter(db.execute("SELECT post, switch, escalation FROM changes WHERE run = ?", [run.id]), MARKS)


def add_sequence(db: Database, sequence: PostSequence, origin: int) -> bool:
    """Returns whether it is new or changed. The file is the authority, as nothing is ever added to a sequence."""
    *about, posts, summary = astuple(sequence)
    sql = """INSERT INTO sequences (timeline, name, change, posts, summary, import) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT DO UPDATE SET (change, posts, summary) = (?3, ?4, coalesce(nullif(?5, ''), summary))
             WHERE (change, posts) <> (?3, ?4) OR ?5 NOT IN ('', summary)"""
    return bool(db.execute(sql, [*about, json.dumps(posts), summary, origin]).rowcount)


def all_sequences(db: Database) -> list[PostSequence]:
    rows = db.execute("SELECT timeline, name, change, posts, summary FROM sequences ORDER BY rowid")
    return [
        PostSequence(t, name, change, tuple(json.loads(posts)), summary) for t, name, change, posts, summary in rows
    ]
