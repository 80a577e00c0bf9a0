"""Drawn samples, who is to code which of their posts, and what coders noted."""

import json
import time
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from sqlite_utils import Database

from deprisk_desktop.domain.ratings import CANNOT_CODE, Rating, Run
from deprisk_desktop.domain.samples import Code, Sample
from deprisk_desktop.store import runs


class Note(NamedTuple):
    run: int
    post: int
    note: str
    flagged: bool
    time: float


def all_samples(db: Database) -> list[Sample]:
    rows = db.execute("SELECT id, name, purpose, design FROM draws ORDER BY id")
    return [Sample(number, name, purpose, json.loads(design)) for number, name, purpose, design in rows]


def add_sample(
    db: Database, name: str, purpose: str, design: dict[str, Any], posts: Iterable[int], frame: np.ndarray
) -> Sample:
    """`posts` are in the order of coding. `frame` has, by a post's id, its stratum from 1, or 0 if it had no chance."""
    row = [name, purpose, json.dumps(design), zlib.compress(frame.astype("<u2").tobytes())]
    number = db.execute("INSERT INTO draws (name, purpose, design, frame) VALUES (?, ?, ?, ?)", row).lastrowid or 0
    db.conn.executemany("INSERT INTO drawn VALUES (?, ?, ?)", ((number, post, n) for n, post in enumerate(posts)))
    return Sample(number, name, purpose, design)


def posts_of(db: Database, sample: Sample) -> np.ndarray:
    rows = db.execute("SELECT post FROM drawn WHERE draw = ? ORDER BY place", [sample.id])
    return np.fromiter((post for (post,) in rows), np.int64)


def drawn_for(db: Database, *purposes: str) -> np.ndarray:
    """The posts of all samples with those purposes or, if none is given, with any."""
    chosen = (posts_of(db, each) for each in all_samples(db) if each.purpose in purposes or not purposes)
    return np.concatenate([np.empty(0, np.int64), *chosen])


def strata_of(db: Database, sample: Sample, posts: np.ndarray) -> np.ndarray:
    (frame,) = db.execute("SELECT frame FROM draws WHERE id = ?", [sample.id]).fetchone()
    return np.pad(np.frombuffer(zlib.decompress(frame), "<u2"), (0, 1)).take(posts, mode="clip")


def assign(db: Database, run: Run, sample: Sample, posts: Iterable[int]) -> None:
    db.conn.executemany("INSERT OR IGNORE INTO assignments VALUES (?, ?, ?)", ((run.id, sample.id, p) for p in posts))


def progress(db: Database) -> list[tuple[int, int, int, int, int]]:
    """For each coder's part of each sample: the sample, the run, and its posts in all, coded and flagged."""
    sql = """SELECT draw, run, count(*), count(codes.time), coalesce(sum(flagged), 0) FROM assignments
             LEFT JOIN codes USING (run, post) GROUP BY draw, run ORDER BY draw, run"""
    return db.execute(sql).fetchall()


def queue(db: Database, run: Run, sample: Sample) -> list[tuple[int, bool]]:
    """The coder's posts, and whether each is done: those that are, as they were coded, and then the rest."""
    sql = """SELECT post, time NOTNULL FROM assignments JOIN drawn USING (draw, post) LEFT JOIN codes USING (run, post)
             WHERE run = ? AND draw = ? ORDER BY time NULLS LAST, place"""
    return db.execute(sql, [run.id, sample.id]).fetchall()


def set_code(db: Database, run: Run, post: int, code: Code, when: float | None = None) -> None:
    clear_code(db, run, post)
    runs.add_ratings(db, run, [(post, Rating(code.answers, not_rated=CANNOT_CODE if code.answers is None else None))])
    db.execute("INSERT INTO codes VALUES (?, ?, ?, ?, ?)", [run.id, post, code.note, code.flagged, when or time.time()])


def clear_code(db: Database, run: Run, post: int) -> None:
    for table in ("ratings", "codes"):
        db.execute(f"DELETE FROM {table} WHERE run = ? AND post = ?", [run.id, post])


def notes(db: Database, run: Run | None = None) -> list[Note]:
    """One for every post that a person coded, though most say nothing."""
    sql = "SELECT * FROM codes WHERE ?1 IS NULL OR run = ?1 ORDER BY flagged DESC, time"
    return [Note(*row) for row in db.execute(sql, [run and run.id])]
