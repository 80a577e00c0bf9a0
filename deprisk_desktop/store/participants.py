"""The roster and the questionnaire scores. Both name people as the study does, and not by their accounts."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import astuple

from sqlite_utils import Database

from deprisk_desktop.domain.participants import Account, Assessment, account_key


def roster(db: Database) -> dict[str, Account]:
    rows = db.execute("SELECT * FROM accounts")
    return {name: Account(name, study_id, first, last, json.loads(more)) for name, study_id, first, last, more in rows}


def replace_roster(db: Database, accounts: Iterable[Account]) -> None:
    db.execute("DELETE FROM accounts")
    db.conn.executemany(
        "INSERT INTO accounts VALUES (?, ?, ?, ?, ?)", ((*astuple(a)[:-1], json.dumps(a.attributes)) for a in accounts)
    )
    db.execute("UPDATE people SET study_id = NULL WHERE study_id IS NOT NULL")
    link_people(db)


def link_people(db: Database) -> None:
    if accounts := roster(db):
        found = (
            (account.study_id, person)
            for person, *names in db.execute(
                "SELECT id, source_id, alias FROM people WHERE study_id IS NULL"
            ).fetchall()
            if (account := account_of(accounts, *names))
        )
        db.conn.executemany("UPDATE people SET study_id = ? WHERE id = ?", found)


def account_of(accounts: dict[str, Account], author: str | None, alias: str | None) -> Account | None:
    return next((found for name in (author, alias) if name and (found := accounts.get(account_key(name)))), None)


def merged(db: Database) -> dict[int, tuple[int, str]]:
    """For each account of a participant: the first of their accounts, which stands for them all, and their study id."""
    sql = "SELECT id, min(id) OVER (PARTITION BY study_id), study_id FROM people WHERE study_id IS NOT NULL"
    return {person: (first, study_id) for person, first, study_id in db.execute(sql)}


def person_called(db: Database, name: str) -> int | None:
    """By the source's id, the study id or the pseudonym."""
    known = people_by_name(db)
    return known.get(name) or known.get(account_key(name))


def known_names(db: Database) -> dict[str, str]:
    """What a table of scores may call someone, and the name under which their scores are kept."""
    names = {
        account_key(name): study_id or source
        for source, study_id, *others in db.execute("SELECT source_id, study_id, pseudonym, alias FROM people")
        for name in (*others, source)
        if name
    }
    return names | {name: account.study_id for name, account in roster(db).items()}


def people_by_name(db: Database) -> dict[str, int]:
    """By each of their names as it is and, unless that is another's, as `account_key` leaves it."""
    first, rows = merged(db), db.execute("SELECT id, alias, pseudonym, study_id, source_id FROM people")
    exact = {name: first.get(person, [person])[0] for person, *names in rows for name in names if name}
    return {account_key(name): person for name, person in exact.items()} | exact


def add_assessment(db: Database, who: str, assessment: Assessment) -> None:
    db.execute("INSERT OR REPLACE INTO assessments VALUES (?, ?, ?, ?)", [who, *assessment])


def remove_assessments(db: Database, instrument: str) -> int:
    return db.execute("DELETE FROM assessments WHERE instrument = ?", [instrument]).rowcount


def assessments(db: Database) -> dict[int, list[Assessment]]:
    """By person and in order. Those of people with no posts are under 0."""
    found, first = defaultdict(list), merged(db)
    sql = """SELECT coalesce((SELECT id FROM people WHERE study_id = who),
             (SELECT id FROM people WHERE source_id = who), 0), time, instrument, score
             FROM assessments ORDER BY time"""
    for person, *assessment in db.execute(sql):
        found[first.get(person, [person])[0]].append(Assessment(*assessment))
    return dict(found)
