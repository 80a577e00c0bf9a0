"""Language models' scores of rounds, and what people decided about an alert."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlite_utils import Database


class FollowUp(NamedTuple):
    person: int
    decision: str
    by: str
    created: str


def round_scores(db: Database, scorer: str) -> dict[int, float | None]:
    """By the round's last post. None could not be read."""
    return dict(db.execute("SELECT post, score FROM round_scores WHERE scorer = ?", [scorer]))


def add_round_scores(db: Database, scorer: str, scores: Iterable[tuple[int, float | None]]) -> None:
    db.conn.executemany("INSERT OR REPLACE INTO round_scores VALUES (?, ?, ?)", ((scorer, *row) for row in scores))


def follow_ups(db: Database) -> list[FollowUp]:
    """Oldest first."""
    return [
        FollowUp(*row) for row in db.execute("SELECT person, decision, who, created FROM follow_ups ORDER BY rowid")
    ]


def add_follow_up(db: Database, person: int, decision: str, by: str) -> None:
    db.execute("INSERT INTO follow_ups (person, decision, who) VALUES (?, ?, ?)", [person, decision, by])
