"""The record of imports: what each brought and skipped, and taking one out again. An import is a batch of files."""

import bisect
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from sqlite_utils import Database

from deprisk_desktop.domain.posts import RowProblem

_FILES = "SELECT id FROM imports WHERE batch = ?1"


class ImportRecord(NamedTuple):
    number: int
    created: str
    datasets: str
    files: int
    posts: int
    skipped: int


def history(db: Database) -> list[ImportRecord]:
    posts = dict(db.execute("SELECT batch, count(*) FROM posts JOIN imports ON imports.id = import GROUP BY batch"))
    sql = """SELECT batch, min(created), group_concat(DISTINCT name), count(*) FROM imports
             JOIN datasets ON datasets.id = dataset GROUP BY batch ORDER BY batch"""
    return [
        ImportRecord(n, created, datasets, files, posts.get(n, 0), sum(skipped_by_cause(db, n).values()))
        for n, created, datasets, files in db.execute(sql).fetchall()
    ]


def skipped_by_cause(db: Database, batch: int | None = None) -> dict[str, int]:
    sql = f"""SELECT cause, sum(coalesce(last_row, row) - row + 1) FROM row_problems
              WHERE skipped AND (?1 IS NULL OR import IN ({_FILES})) GROUP BY cause ORDER BY 2 DESC"""
    return dict(db.execute(sql, [batch]))


def row_problems(db: Database, batch: int) -> Iterator[RowProblem]:
    several = len(db.execute(_FILES, [batch]).fetchall()) > 1
    sql = """SELECT row, cause, skipped, last_row, coalesce(member, '') FROM row_problems
             JOIN imports ON imports.id = import WHERE batch = ? ORDER BY row_problems.rowid"""
    for row, cause, skipped, last_row, file in db.execute(sql, [batch]):
        yield RowProblem(row, cause, bool(skipped), last_row, file * several)


def imports_of_file(db: Database, sha256: str) -> dict[str, dict[str, Any]]:
    """The datasets that a table with these very bytes went into, and with which columns."""
    sql = "SELECT name, columns FROM imports JOIN datasets ON datasets.id = dataset WHERE sha256 = ?"
    return {name: json.loads(columns) for name, columns in db.execute(sql, [sha256])}


def source_files(db: Database) -> list[str]:
    return [file for (file,) in db.execute("SELECT DISTINCT file FROM imports")]


def files_of_dataset(db: Database, name: str) -> list[tuple[str, str | None, int]]:
    """Each one's path on disk, its own name, and its batch."""
    sql = "SELECT file, member, batch FROM imports JOIN datasets ON datasets.id = dataset WHERE name = ?"
    return db.execute(sql, [name]).fetchall()


def next_batch(db: Database) -> int:
    return db.execute("SELECT coalesce(max(batch), 0) + 1 FROM imports").fetchone()[0]


def first_post_of_latest(db: Database) -> float:
    """Of the latest import that brought any. Infinite if there was none before it."""
    sql = "SELECT batch FROM posts JOIN imports ON imports.id = import WHERE posts.id >= ? ORDER BY posts.id LIMIT 1"

    def batch_from(post: int) -> int:
        return db.execute(sql, [post]).fetchone()[0]

    # Posts are only appended, so this halves its way there, and need not decrypt every row.
    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM posts").fetchone()
    return (last and bisect.bisect_left(range(last), batch_from(last), key=batch_from)) or float("inf")


def undo(db: Database, batch: int) -> None:
    """With its posts go their ratings, and any person, community, dataset or column that is then left with none."""
    posts = f"SELECT id FROM posts WHERE import IN ({_FILES})"
    sql = f"SELECT DISTINCT run FROM ratings WHERE import IN ({_FILES}) OR post IN ({posts})"
    touched = json.dumps([run for (run,) in db.execute(sql, [batch])])
    db.execute(
        f"INSERT INTO search (search, rowid, text) SELECT 'delete', post, text FROM texts WHERE post IN ({posts})",
        [batch],
    )
    for table in ("ratings", "changes", "sequences", "threads", "truths", "posts"):
        db.execute(f"DELETE FROM {table} WHERE import IN ({_FILES})", [batch])
    db.execute("DELETE FROM imports WHERE batch = ?", [batch])
    db.execute(
        """DELETE FROM runs WHERE id IN (SELECT value FROM json_each(?))
           AND id NOT IN (SELECT run FROM ratings UNION SELECT run FROM changes UNION SELECT run FROM assignments)""",
        [touched],
    )
    drop_unused(db)


def drop_unused(db: Database) -> None:
    for statement in (
        "DELETE FROM people WHERE id NOT IN (SELECT person FROM posts WHERE person NOTNULL UNION SELECT person FROM "
        "threads)",
        "DELETE FROM communities WHERE id NOT IN (SELECT community FROM posts WHERE community NOTNULL)",
        "DELETE FROM datasets WHERE id NOT IN (SELECT dataset FROM imports)",
        "DELETE FROM fields WHERE id NOT IN (SELECT field FROM post_fields)",
    ):
        db.execute(statement)
