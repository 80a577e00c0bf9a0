"""The posts' vectors, and which posts have taught which head."""

import json
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from sqlite_utils import Database

VECTORS = np.dtype("<f2")


def add_vectors(db: Database, kind: str, vectors: Sequence[tuple[int, np.ndarray]], current: Sequence[str]) -> None:
    """They replace any of a kind that is not `current`, which no head here could read."""
    sql = f"DELETE FROM vectors WHERE post = ? AND encoder NOT IN ({', '.join('?' * len(current))})"
    db.conn.executemany(sql, ((post, *current) for post, _ in vectors))
    db.conn.executemany(
        "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)",
        ((post, kind, vector.astype(VECTORS).tobytes()) for post, vector in vectors),
    )


def vectors_of(db: Database, kind: str, posts: Sequence[int]) -> dict[int, np.ndarray]:
    sql = "SELECT post, vector FROM json_each(?) CROSS JOIN vectors ON post = value AND encoder = ?"
    return {post: np.frombuffer(vector, VECTORS) for post, vector in db.execute(sql, [json.dumps(posts), kind])}


def missing(db: Database, kind: str, posts: Sequence[int]) -> list[int]:
    sql = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM vectors WHERE post = value AND encoder = ?)"
    return [post for (post,) in db.execute(sql, [json.dumps(posts), kind])]


def take_vectors(theirs: Database, db: Database, ours: Mapping[int, int]) -> None:
    rows = ((ours[post], *rest) for post, *rest in theirs.execute("SELECT * FROM vectors") if post in ours)
    db.conn.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", rows)


def add_lessons(db: Database, head: str, posts: Iterable[int]) -> None:
    db.conn.executemany("INSERT OR IGNORE INTO lessons VALUES (?, ?)", ((head, post) for post in posts))


def lessons_of(db: Database, head: str) -> list[int]:
    return [post for (post,) in db.execute("SELECT post FROM lessons WHERE head = ?", [head])]
