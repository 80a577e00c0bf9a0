"""Runs, their samples and their ratings."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sqlite_utils import Database

from deprisk_desktop.domain.ratings import CAUSES, Rating, Run, Span
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.store import packs
from deprisk_desktop.store import posts as stored_posts

NUMBERS = np.dtype("<f4")


def all_runs(db: Database) -> list[Run]:
    """Oldest first."""
    return [
        Run(row["id"], row["name"], Scheme.from_dict(json.loads(row["scheme"])), json.loads(row["recipe"]))
        for row in db.table("runs").rows_where(order_by="id")
    ]


def add_run(db: Database, name: str, scheme: Scheme, recipe: dict[str, Any]) -> Run:
    record = {"name": name, "scheme": json.dumps(scheme.to_dict()), "recipe": json.dumps(recipe)}
    return Run(db.table("runs").insert(record).last_rowid or 0, name, scheme, recipe)


def drop_from_recipe(db: Database, run: Run, key: str) -> None:
    sql = "UPDATE runs SET recipe = json_remove(recipe, ?2) WHERE id = ?1 AND recipe -> ?2 IS NOT NULL"
    db.execute(sql, [run.id, f"$.{key}"])


def add_ratings(db: Database, run: Run, ratings: Iterable[tuple[int, Rating]], origin: int | None = None) -> None:
    """`origin` is the imported file that held them."""
    db.conn.executemany(
        """INSERT INTO ratings (run, post, answers, probabilities, evidence, not_rated, trials, import)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            (
                run.id,
                post,
                _blob(r.answers),
                _blob(r.probabilities),
                _compact(r.evidence),
                r.not_rated,
                _blob(r.trials),
                origin,
            )
            for post, r in ratings
        ),
    )


def add_sample(db: Database, run: Run, posts: Iterable[int]) -> None:
    db.conn.executemany("INSERT INTO samples VALUES (?, ?)", ((run.id, post) for post in posts))


def sample_of(db: Database, run: Run) -> np.ndarray:
    return np.fromiter((post for (post,) in db.execute("SELECT post FROM samples WHERE run = ?", [run.id])), np.int64)


def trials_of(db: Database, run: Run, posts: Sequence[int]) -> np.ndarray:
    """Answers by post, trial and question; NaN where there are none."""
    missing = _blob(np.full(run.trials * len(run.scheme.questions), np.nan))
    sql = "SELECT coalesce(trials, ?) FROM json_each(?) LEFT JOIN ratings ON post = value AND run = ? ORDER BY key"
    blobs = b"".join(blob for (blob,) in db.execute(sql, [missing, json.dumps(posts), run.id]))
    return np.frombuffer(blobs, NUMBERS).reshape(len(posts), run.trials, len(run.scheme.questions))


def rating_of(db: Database, run: Run, post: int) -> Rating | None:
    sql = "SELECT answers, probabilities, evidence, not_rated FROM ratings WHERE post = ? AND run = ?"
    if not (row := db.execute(sql, [post, run.id]).fetchone()):
        return None
    answers, probabilities = (None if blob is None else np.frombuffer(blob, NUMBERS) for blob in row[:2])
    return Rating(answers, probabilities, _evidence(row[2]), row[3])


def evidence_of(db: Database, run: Run, posts: Sequence[int]) -> list[dict[str, list[Span]]]:
    sql = "SELECT evidence FROM json_each(?) LEFT JOIN ratings ON post = value AND run = ? ORDER BY key"
    return [_evidence(stored) for (stored,) in db.execute(sql, [json.dumps(posts), run.id])]


def copy_ratings(db: Database, source: Run, target: Run) -> None:
    columns = "post, answers, probabilities, evidence, not_rated, trials"
    db.execute(
        f"INSERT INTO ratings (run, {columns}) SELECT ?, {columns} FROM ratings WHERE run = ?", [target.id, source.id]
    )
    db.execute("INSERT INTO samples SELECT ?, post FROM samples WHERE run = ?", [target.id, source.id])


def copy_answers(db: Database, source: Run, target: Run, posts: Sequence[int]) -> None:
    columns = "post, answers, probabilities, evidence, not_rated"
    db.execute(
        f"""INSERT INTO ratings (run, {columns})
            SELECT ?, {columns} FROM json_each(?) CROSS JOIN ratings ON post = value AND run = ?""",
        [target.id, json.dumps(posts), source.id],
    )


def take_ratings(theirs: Database, source: Run, db: Database, target: Run, ours: Mapping[int, int]) -> int:
    """From another file, whose posts `ours` renumbers. Returns how many were new."""
    columns = "post, answers, probabilities, evidence, not_rated, trials"
    rows = theirs.execute(f"SELECT {columns} FROM ratings WHERE run = ?", [source.id])
    return db.conn.executemany(
        f"INSERT OR IGNORE INTO ratings (run, {columns}) VALUES (?, ?, ?, ?, ?, ?, ?)",
        ((target.id, ours[post], *rest) for post, *rest in rows if post in ours),
    ).rowcount


def unrated_posts(db: Database, run: Run) -> list[int]:
    rated = np.concatenate([np.empty(0, int), *(rows["post"] for _, rows in rating_columns(db, run))])
    return (every := stored_posts.columns(db)["post"])[~np.isin(every, rated)].tolist()


def rating_columns(
    db: Database, run: Run, after: int = 0, posts: Sequence[int] | None = None
) -> Iterator[tuple[int, np.ndarray]]:
    """The run's ratings made later than `after`, some thousands at a time: the last one's id, and their records."""
    if posts is None:
        yield from packs.read(db, run.id, after)
        after = max(after, packs.last_of(db, run.id))
    yield from _unpacked(db, run, after, posts)


def pack(db: Database, run: Run) -> None:
    after = packs.last_of(db, run.id)
    if db.execute("SELECT count(*) FROM ratings WHERE run = ? AND id > ?", [run.id, after]).fetchone()[0] >= packs.ROWS:
        for last, rows in _unpacked(db, run, after):
            if len(rows) == packs.ROWS:
                packs.add(db, run.id, last, rows)


def _unpacked(
    db: Database, run: Run, after: int, posts: Sequence[int] | None = None
) -> Iterator[tuple[int, np.ndarray]]:
    """A record's `cause` is 0 if it is rated, and otherwise its place among `CAUSES`."""
    widths = {"answers": len(run.scheme.questions), "probabilities": len(run.scheme.labels)}
    record = np.dtype(
        [("post", "<i8"), ("cause", "u1"), *((name, NUMBERS, (width,)) for name, width in widths.items())]
    )
    source = "ratings" if posts is None else "json_each(?5) CROSS JOIN ratings ON post = value"
    cursor = db.execute(
        f"""SELECT ratings.id, post, coalesce(not_rated, ''), coalesce(answers, ?1), coalesce(probabilities, ?2)
            FROM {source} WHERE run = ?3 AND ratings.id > ?4 ORDER BY 1""",
        [
            *(_blob(np.full(width, np.nan)) for width in widths.values()),
            run.id,
            after,
            *[json.dumps(posts)] * (posts is not None),
        ],
    )
    while rows := cursor.fetchmany(packs.ROWS):
        (ids, posts, causes, *blobs), records = zip(*rows, strict=True), np.empty(len(rows), record)
        records["post"], records["cause"] = posts, list(map(CAUSES.index, causes))
        for (name, width), column in zip(widths.items(), blobs, strict=True):
            records[name] = np.frombuffer(b"".join(column), NUMBERS).reshape(len(rows), width)
        yield ids[-1], records


def _blob(numbers: np.ndarray | None) -> bytes | None:
    return None if numbers is None else np.asarray(numbers, NUMBERS).tobytes()


def _evidence(stored: str | None) -> dict[str, list[Span]]:
    return {name: [(start, end) for start, end in spans] for name, spans in json.loads(stored or "{}").items()}


def _compact(evidence: dict[str, Any]) -> str | None:
    return json.dumps(evidence, separators=(",", ":")) if evidence else None
