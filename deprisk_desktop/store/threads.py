"""Conversations that subjects took part in, and which subjects are truly positive."""

from collections.abc import Callable, Iterable, Sequence

from sqlite_utils import Database

from deprisk_desktop.domain.posts import Thread, Truth, Turn


def add_thread(
    db: Database, origin: int, person: int, thread: Thread, posts: Sequence[int | None], hashed: Callable[[str], bytes]
) -> None:
    """`posts` are the stored ones, by turn. The subject's own words are kept only there."""
    row = [person, thread.name, thread.round, origin]
    db.execute("INSERT OR IGNORE INTO threads (person, name, round, import) VALUES (?, ?, ?, ?)", row)
    (number,) = db.execute("SELECT id FROM threads WHERE person = ? AND name = ?", row[:2]).fetchone()
    known = {name for (name,) in db.execute("SELECT name FROM turns WHERE thread = ?", [number])}
    db.conn.executemany(
        "INSERT INTO turns (thread, name, parent, speaker, post, text, author) VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            (number, t.name, t.parent, t.speaker, post, t.text if t.speaker else None, t.author and hashed(t.author))
            for t, post in zip(thread.turns, posts, strict=True)
            if t.name not in known
        ),
    )


def conversation_of(db: Database, post: int) -> list[tuple[int | None, Turn]]:
    """In the file's order, each with its post if it is the subject's."""
    sql = """SELECT turns.post, name, parent, speaker, coalesce(turns.text, texts.text, '') FROM turns
             LEFT JOIN texts USING (post) WHERE thread = (SELECT thread FROM turns WHERE post = ?)
             ORDER BY turns.rowid"""
    return [(own, Turn(*turn)) for own, *turn in db.execute(sql, [post])]


def rounds(db: Database) -> Iterable[tuple[int, int, int]]:
    """In order, the person, the thread's round and each of their posts in it, or 0 if they wrote nothing there."""
    return db.execute(
        """SELECT coalesce((SELECT min(id) FROM people AS alike WHERE study_id = people.study_id), person),
                  round, coalesce(post, 0)
           FROM threads JOIN people ON people.id = person LEFT JOIN turns ON thread = threads.id AND post NOTNULL
           ORDER BY 1, round, threads.id"""
    )


def truths(db: Database) -> dict[str, bool]:
    return dict(db.execute("SELECT subject, positive FROM truths"))


def add_truth(db: Database, origin: int | None, truth: Truth) -> None:
    db.execute("INSERT OR REPLACE INTO truths VALUES (?, ?, ?)", [truth.subject, truth.positive, origin])
