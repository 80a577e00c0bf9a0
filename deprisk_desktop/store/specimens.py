"""Summaries that are set aside to be rated blind, and their ratings."""

import json
from typing import NamedTuple

from sqlite_utils import Database

from deprisk_desktop.domain.samples import Code


class Specimen(NamedTuple):
    id: int
    person: int
    method: str
    text: str


def add(db: Database, person: int, method: str, text: str) -> bool:
    """Whether it is new. It takes the place of an earlier text, unless that has been rated."""
    sql = """INSERT INTO specimens (person, method, text) VALUES (?, ?, ?) ON CONFLICT DO UPDATE
             SET text = excluded.text WHERE text <> excluded.text AND id NOT IN (SELECT specimen FROM verdicts)"""
    return db.execute(sql, [person, method, text]).rowcount > 0


def all_specimens(db: Database) -> list[Specimen]:
    return [Specimen(*row) for row in db.execute("SELECT id, person, method, text FROM specimens ORDER BY id")]


def summarised_people(db: Database) -> list[int]:
    return [person for (person,) in db.execute("SELECT DISTINCT person FROM summaries")]


def set_verdict(db: Database, specimen: int, coder: str, code: Code | None) -> None:
    db.execute("DELETE FROM verdicts WHERE specimen = ? AND coder = ?", [specimen, coder])
    if code:
        scores = None if code.answers is None else json.dumps(code.answers.tolist())
        db.execute("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?)", [specimen, coder, scores, code.note, code.flagged])


def verdicts(db: Database) -> list[tuple[int, str, list[float] | None, str, bool]]:
    """In the order in which they were given: the specimen, the coder, any scores, the note and the flag."""
    rows = db.execute("SELECT * FROM verdicts ORDER BY rowid")
    return [(number, coder, scores and json.loads(scores), note, flag) for number, coder, scores, note, flag in rows]
