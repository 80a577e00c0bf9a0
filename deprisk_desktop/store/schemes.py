"""The researcher's own schemes. They are kept in the project, since a definition may quote a post."""

import json

from sqlite_utils import Database

from deprisk_desktop.domain.schemes import Scheme


def all_schemes(db: Database) -> list[Scheme]:
    return [Scheme.from_dict(json.loads(row["scheme"])) for row in db.table("schemes").rows]


def save_scheme(db: Database, scheme: Scheme) -> None:
    db.table("schemes").insert({"name": scheme.name, "scheme": json.dumps(scheme.to_dict())}, replace=True)
