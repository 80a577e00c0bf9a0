"""A table's other columns, and the roster's."""

import json
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from sqlite_utils import Database

from deprisk_desktop.domain.posts import Privacy
from deprisk_desktop.domain.results import Field
from deprisk_desktop.store import participants

MOST_GROUPS = 200  # values of a column that can filter and group


def privacies(db: Database) -> dict[str, Privacy]:
    return {name: Privacy(privacy) for name, privacy in db.execute("SELECT name, privacy FROM fields ORDER BY id")}


def values_of(db: Database, posts: Sequence[int]) -> dict[str, dict[int, str]]:
    sql = """SELECT name, post, post_fields.value FROM json_each(?) j CROSS JOIN post_fields ON post = j.value
             JOIN fields f ON f.id = field"""
    found = defaultdict[str, dict[int, str]](dict)
    for name, post, value in db.execute(sql, [json.dumps(posts)]):
        found[name][post] = value
    return found


def groupings(db: Database, posts: np.ndarray) -> dict[str, Field]:
    """The columns with few and harmless values. `posts` are all the project's, with their people."""
    size, fields = posts["post"].max(initial=0) + 1, {}
    for number, name in db.execute("SELECT id, name FROM fields WHERE NOT privacy AND NOT many").fetchall():
        sql = "SELECT value, group_concat(post) FROM post_fields WHERE field = ? GROUP BY value"
        if len(rows := db.execute(sql, [number]).fetchmany(MOST_GROUPS + 1)) <= MOST_GROUPS:
            fields[name] = field = Field([value for value, _ in rows], np.zeros(size, np.int16))
            for code, (_, listed) in enumerate(rows, 1):
                field.codes[np.fromstring(listed, int, sep=",")] = code

    attributes = {account.study_id: account.attributes for account in participants.roster(db).values()}
    people = dict(participants.merged(db).values())
    for name in dict.fromkeys(name for each in attributes.values() for name in each):
        values = sorted({each[name] for each in attributes.values() if name in each})
        by_person = np.zeros(max([posts["person"].max(initial=0), *people]) + 1, np.int16)
        for person, study_id in people.items():
            by_person[person] = values.index(value) + 1 if (value := attributes[study_id].get(name)) else 0
        fields[f"roster_{name}" if name in privacies(db) else name] = field = Field(
            values, np.zeros(size, np.int16), True
        )
        field.codes[posts["post"]] = by_person[posts["person"]]
    return fields
