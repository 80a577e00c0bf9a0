"""Many rows at once, as arrays. They only repeat other tables, and a trigger drops them when a row there goes."""

import io
from collections.abc import Iterator

import numpy as np
from sqlite_utils import Database

POSTS = 0  # in place of a run
ROWS = 5000  # in each


def read(db: Database, run: int, after: int = 0) -> Iterator[tuple[int, np.ndarray]]:
    """Each with the id of its last row. The first may have some rows from before `after`."""
    for last, blob in db.execute(
        "SELECT last, columns FROM packs WHERE run = ? AND last > ? ORDER BY last", [run, after]
    ):
        yield last, np.load(io.BytesIO(blob))


def last_of(db: Database, run: int) -> int:
    return db.execute("SELECT coalesce(max(last), 0) FROM packs WHERE run = ?", [run]).fetchone()[0]


def add(db: Database, run: int, last: int, rows: np.ndarray) -> None:
    np.save(blob := io.BytesIO(), rows)
    db.execute("INSERT INTO packs VALUES (?, ?, ?)", [run, last, blob.getvalue()])
