"""The audit log. It says what was done and by whom, and holds no post or source name."""

from typing import NamedTuple

from sqlite_utils import Database


class Entry(NamedTuple):
    time: str
    who: str
    action: str
    detail: str
    place: str  # of what left the project, or came in


def add(db: Database, who: str, action: str, detail: str, place: str) -> None:
    sql = """INSERT INTO log (who, action, detail, place, last_post)
             VALUES (?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM posts))"""
    db.execute(sql, [who, action, detail, place])


def entries(db: Database, since_post: int = 0) -> list[Entry]:
    """Oldest first: those made once that post was in the project."""
    sql = "SELECT time, who, action, detail, place FROM log WHERE last_post >= ? ORDER BY id"
    return [Entry(*row) for row in db.execute(sql, [since_post])]
