"""Summaries as they were written, and as a researcher edited them."""

import json
from collections.abc import Iterable
from dataclasses import astuple, replace

from sqlite_utils import Database

from deprisk_desktop.domain.summaries import Method, Statement, Summary


def keep(db: Database, summary: Summary) -> Summary:
    """It takes the place of any earlier one of the same posts and method, unless a researcher has edited that."""
    subject = [summary.person, summary.scope, json.dumps(astuple(summary.method))]
    db.execute("DELETE FROM summaries WHERE person = ? AND scope = ? AND method = ? AND edited IS NULL", subject)
    sql = "INSERT INTO summaries (person, scope, method, basis, statements, note) VALUES (?, ?, ?, ?, ?, ?)"
    row = db.execute(sql, [*subject, summary.basis, _json(summary.statements), summary.note])
    return replace(summary, id=row.lastrowid or 0)


def set_edited(db: Database, summary: Summary, edited: Iterable[Statement]) -> None:
    db.execute("UPDATE summaries SET edited = ? WHERE id = ?", [_json(edited), summary.id])


def summaries_of(db: Database, person: int) -> list[Summary]:
    """Newest first."""
    sql = "SELECT scope, method, basis, statements, note, edited, id FROM summaries WHERE person = ? ORDER BY id DESC"
    return [
        Summary(person, scope, Method(*json.loads(method)), basis, _read(written), note, edited and _read(edited), key)
        for scope, method, basis, written, note, edited, key in db.execute(sql, [person])
    ]


def _json(statements: Iterable[Statement]) -> str:
    return json.dumps(list(map(astuple, statements)), ensure_ascii=False)


def _read(stored: str) -> tuple[Statement, ...]:
    return tuple(Statement(text, tuple(posts), part) for text, posts, part in json.loads(stored))
