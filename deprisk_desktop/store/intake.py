"""Add one file's posts, within a transaction that the caller holds."""

import base64
import functools
import hashlib
import hmac
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from sqlite_utils import Database

from deprisk_desktop.domain.posts import IncomingPost, Privacy, RowProblem
from deprisk_desktop.store.fields import MOST_GROUPS

ALREADY_THERE = "already in the project"
ID_TAKEN = "its id belongs to a post with other text, which was kept"
REMEMBERED_NAMES = 100_000
FEWEST_TO_SEEM_NAMES = 8
_IS_SOMEONE = "SELECT 1 FROM people WHERE source_id = ? UNION ALL SELECT 1 FROM accounts WHERE name = ?"


def overlap(db: Database, dataset: str, posts: Iterable[IncomingPost]) -> tuple[int, int]:
    """How many of these posts the dataset holds already, and how many would clash with another post's id."""
    number = db.execute("SELECT id FROM datasets WHERE name = ?", [dataset]).fetchone()[0]
    found = Counter(known[1] for post in posts if (known := _known(db, number, _identity(post, Counter()), post.text)))
    return found[True], found[False]


class Intake:
    def __init__(self, db: Database, dataset: str, record: dict[str, Any], privacy_of: Callable[..., Privacy]) -> None:
        """`record` is the file's row in the table of imports. Call `flush` now and then, and `finish` at the end."""
        self._db, self._privacy_of = db, privacy_of
        self._execute = db.conn.execute  # the bare driver, for the statements run once a post
        self._secret = self._execute("SELECT value FROM settings WHERE name = 'secret'").fetchone()[0]
        self.person, self._named = (functools.lru_cache(REMEMBERED_NAMES)(f) for f in (self._person, self._number_of))
        self._dataset = self._named("datasets", dataset)
        self._last_indexed = self._execute("SELECT coalesce(max(id), 0) FROM posts").fetchone()[0]
        self._repeats: Counter[bytes] = Counter()
        self._problems: list[RowProblem] = []
        self._values = defaultdict[str, Counter[str]](Counter)
        self._privacies = defaultdict[str, Privacy](lambda: Privacy.PLAIN)
        record = record | {"dataset": self._dataset, "columns": json.dumps(record["columns"])}
        sql = f"INSERT INTO imports ({', '.join(record)}) VALUES ({', '.join('?' * len(record))})"
        self.import_id: int = self._execute(sql, list(record.values())).lastrowid or 0

    def add(self, post: IncomingPost) -> tuple[int | None, str | None]:
        """The stored post that this one is, if any, and the reason that it was not added, if it was not."""
        identity = _identity(post, self._repeats)
        if known := _known(self._db, self._dataset, identity, post.text):
            if known[1]:
                self._add_fields(known[0], post)
            return (known[0], ALREADY_THERE) if known[1] else (None, ID_TAKEN)
        person = self.person(post.author, post.alias) if post.author else None
        community = self._named("communities", post.community) if post.community else None
        post_id = self._execute(
            """INSERT INTO posts (import, dataset, person, community, identity, kind, source_id, time, position)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            (
                self.import_id,
                self._dataset,
                person,
                community,
                identity,
                post.kind,
                post.source_id,
                post.time,
                post.position,
            ),
        ).lastrowid
        self._execute("INSERT INTO texts VALUES (?, ?)", (post_id, post.text))
        self._add_fields(post_id, post)
        return post_id, None

    def note(self, problem: RowProblem) -> None:
        """Rows that run on with one cause are kept as a range: a filter may skip millions."""
        last = self._problems[-1] if self._problems else None
        if last and last.cause == problem.cause and (last.last_row or last.row) + 1 == problem.row:
            self._problems[-1] = RowProblem(last.row, last.cause, last.skipped, problem.row)
        else:
            self._problems.append(problem)

    def flush(self, keep: int = 1) -> None:
        """One statement indexes many posts far more quickly than one for each would."""
        self._execute(
            "INSERT INTO search (rowid, text) SELECT post, text FROM texts WHERE post > ?", (self._last_indexed,)
        )
        self._last_indexed = self._execute("SELECT coalesce(max(id), 0) FROM posts").fetchone()[0]
        done = self._problems[: len(self._problems) - keep]
        rows = ((self.import_id, p.row, p.cause, p.skipped, p.last_row) for p in done)
        self._db.conn.executemany("INSERT INTO row_problems VALUES (?, ?, ?, ?, ?)", rows)
        del self._problems[: len(done)]

    def finish(self) -> None:
        self.flush(keep=0)
        for name, values in self._values.items():
            privacy, many = self._privacies[name], len(values) > MOST_GROUPS
            words = [value for value in values if any(map(str.isalpha, value))]
            if len(words) >= FEWEST_TO_SEEM_NAMES and (many or len(words) > 0.8 * values.total()):
                privacy = max(privacy, Privacy.IDENTIFYING)  # a word of its own for nearly every post is no category
            if any(self._execute(_IS_SOMEONE, (word, word.casefold())).fetchone() for word in words if len(word) > 2):
                privacy = max(privacy, Privacy.IDENTIFYING)
            self._execute(
                "UPDATE fields SET privacy = max(privacy, ?), many = max(many, ?) WHERE name = ?", (privacy, many, name)
            )

    def _add_fields(self, post_id: int | None, post: IncomingPost) -> None:
        for name, value in post.fields.items():
            self._execute(
                "INSERT OR IGNORE INTO post_fields VALUES (?, ?, ?)", (post_id, self._named("fields", name), value)
            )
            if value not in (seen := self._values[name]):
                self._privacies[name] = max(self._privacies[name], self._privacy_of(name, value, post.author))
            if len(seen) <= MOST_GROUPS:
                seen[value] += 1

    def _number_of(self, table: str, name: str) -> int:
        self._execute(f"INSERT OR IGNORE INTO {table} (name) VALUES (?)", (name,))
        return self._execute(f"SELECT id FROM {table} WHERE name = ?", (name,)).fetchone()[0]

    def _person(self, source_id: str, alias: str | None) -> int:
        if known := self._execute("SELECT id FROM people WHERE source_id = ?", (source_id,)).fetchone():
            return known[0]
        code = base64.b32encode(hmac.digest(self._secret, source_id.encode(), "sha256")[:10]).decode()
        sql, length = "INSERT OR IGNORE INTO people (source_id, pseudonym, alias) VALUES (?, ?, ?)", 6
        while not (added := self._execute(sql, (source_id, f"P-{code[:length]}", alias))).rowcount:
            length += 1  # in the rare case that the short one is taken
        return added.lastrowid or 0


def _known(db: Database, dataset: int, identity: bytes, text: str) -> tuple[int, bool] | None:
    """The stored post with this identity, and whether its text is the same."""
    known = db.conn.execute("SELECT id FROM posts WHERE dataset = ? AND identity = ?", (dataset, identity)).fetchone()
    return known and db.conn.execute("SELECT post, text = ? FROM texts WHERE post = ?", (text, known[0])).fetchone()


def _identity(post: IncomingPost, repeats: Counter[bytes]) -> bytes:
    """Kind and id; with no id, author, date, text and which repeat it is."""
    if post.source_id is not None:
        return _digest(f"{post.kind}\0{post.source_id}")
    content = _digest(f"\0{post.author or ''}\0{post.time}\0{post.text}")
    repeats[content] += 1
    return _digest(f"\0{content.hex()}\0{repeats[content]}")


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]
