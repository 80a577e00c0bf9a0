"""Add one file's posts, within a transaction that the caller holds."""

import base64
import hashlib
import hmac
import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from sqlite_utils import Database

from deprisk_desktop.domain.posts import IncomingPost, RowProblem

ALREADY_THERE = "already in the project"
ID_TAKEN = "its id belongs to a post with other text, which was kept"


def imports_of_file(db: Database, sha256: str) -> dict[str, dict[str, Any]]:
    """The datasets that a file with these very bytes went into, and with which columns."""
    sql = "SELECT name, columns FROM imports JOIN datasets ON datasets.id = dataset WHERE sha256 = ?"
    return {name: json.loads(columns) for name, columns in db.execute(sql, [sha256])}


def source_files(db: Database) -> list[str]:
    return [file for (file,) in db.execute("SELECT DISTINCT file FROM imports")]


def files_of_dataset(db: Database, name: str) -> set[str]:
    sql = "SELECT file FROM imports JOIN datasets ON datasets.id = dataset WHERE name = ?"
    return {file for (file,) in db.execute(sql, [name])}


def overlap(db: Database, dataset: str, posts: Iterable[IncomingPost]) -> tuple[int, int]:
    """How many of these posts the dataset holds already, and how many would clash with another post's id."""
    number = db.execute("SELECT id FROM datasets WHERE name = ?", [dataset]).fetchone()[0]
    found = Counter(known[1] for post in posts if (known := _known(db, number, _identity(post, Counter()), post.text)))
    return found[True], found[False]


def row_problems(db: Database, import_id: int) -> list[RowProblem]:
    rows = db.execute("SELECT row, cause, skipped FROM row_problems WHERE import = ? ORDER BY rowid", [import_id])
    return [RowProblem(row, cause, bool(skipped)) for row, cause, skipped in rows]


class Intake:
    def __init__(self, db: Database, dataset: str, file: str, sha256: str, columns: dict[str, Any]) -> None:
        self._db = db
        self._execute = db.conn.execute  # the bare driver, for the statements run once a post
        self._secret = db.table("settings").get("secret")["value"]
        self._dataset = self._named("datasets", dataset)
        self._last_indexed = self._execute("SELECT coalesce(max(id), 0) FROM posts").fetchone()[0]
        self._people: dict[str | None, int | None] = {None: None}
        self._communities: dict[str | None, int | None] = {None: None}
        self._repeats: Counter[bytes] = Counter()
        record = {"dataset": self._dataset, "file": file, "sha256": sha256, "columns": json.dumps(columns)}
        self.import_id: int = db.table("imports").insert(record).last_rowid or 0

    def add(self, post: IncomingPost) -> tuple[int | None, str | None]:
        """The stored post that this one is, if any, and the reason that it was not added, if it was not."""
        identity = _identity(post, self._repeats)
        if known := _known(self._db, self._dataset, identity, post.text):
            return (known[0], ALREADY_THERE) if known[1] else (None, ID_TAKEN)
        if post.author and post.author not in self._people:
            self._people[post.author] = self._person(post.author)
        if post.community and post.community not in self._communities:
            self._communities[post.community] = self._named("communities", post.community)
        links = (self.import_id, self._dataset, self._people[post.author], self._communities[post.community])
        post_id = self._execute(
            """INSERT INTO posts (import, dataset, person, community, identity, kind, source_id, time, position)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            (*links, identity, post.kind, post.source_id, post.time, post.position),
        ).lastrowid
        self._execute("INSERT INTO texts VALUES (?, ?)", (post_id, post.text))
        return post_id, None

    def note(self, problem: RowProblem) -> None:
        values = (self.import_id, problem.row, problem.cause, problem.skipped)
        self._execute("INSERT INTO row_problems VALUES (?, ?, ?, ?)", values)

    def index_for_search(self) -> None:
        """Index the posts added since the last call. One statement for many is far quicker than one for each."""
        self._execute(
            "INSERT INTO search (rowid, text) SELECT post, text FROM texts WHERE post > ?", (self._last_indexed,)
        )
        self._last_indexed = self._execute("SELECT coalesce(max(id), 0) FROM posts").fetchone()[0]

    def _named(self, table: str, name: str) -> int:
        self._execute(f"INSERT OR IGNORE INTO {table} (name) VALUES (?)", (name,))
        return self._execute(f"SELECT id FROM {table} WHERE name = ?", (name,)).fetchone()[0]

    def _person(self, source_id: str) -> int:
        code = base64.b32encode(hmac.digest(self._secret, source_id.encode(), "sha256")).decode()
        length = 6
        while not (known := self._execute("SELECT id FROM people WHERE source_id = ?", (source_id,)).fetchone()):
            sql = "INSERT OR IGNORE INTO people (source_id, pseudonym) VALUES (?, ?)"
            self._execute(sql, (source_id, f"P-{code[:length]}"))
            length += 1  # in the rare case that the short one is taken
        return known[0]


def _known(db: Database, dataset: int, identity: bytes, text: str) -> tuple[int, bool] | None:
    """The stored post with this identity, and whether its text is the same."""
    sql = "SELECT id, text = ? FROM posts JOIN texts ON post = id WHERE dataset = ? AND identity = ?"
    return db.conn.execute(sql, (text, dataset, identity)).fetchone()


def _identity(post: IncomingPost, repeats: Counter[bytes]) -> bytes:
    """Kind and id; with no id, author, date, text and which repeat it is."""
    if post.source_id is not None:
        return _digest(f"{post.kind}\0{post.source_id}")
    content = _digest(f"\0{post.author or ''}\0{post.time}\0{post.text}")
    repeats[content] += 1
    return _digest(f"\0{content.hex()}\0{repeats[content]}")


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]
