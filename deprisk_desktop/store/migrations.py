"""The file's format. Its version is the number of steps applied: add steps, and never edit a released one."""

import os
from collections.abc import Callable

from sqlite_utils import Database


def _first_format(db: Database) -> None:
    for statement in (
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID",
        "CREATE TABLE datasets (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
        """CREATE TABLE imports (
            id INTEGER PRIMARY KEY, dataset INTEGER NOT NULL REFERENCES datasets,
            file TEXT NOT NULL, sha256 TEXT NOT NULL, columns TEXT NOT NULL,
            created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)""",
        """CREATE TABLE row_problems (
            import INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
            row INTEGER NOT NULL, cause TEXT NOT NULL, skipped INTEGER NOT NULL)""",
        "CREATE TABLE people (id INTEGER PRIMARY KEY, source_id TEXT NOT NULL UNIQUE, pseudonym TEXT NOT NULL UNIQUE)",
        "CREATE TABLE communities (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE COLLATE NOCASE)",
        # Columns that views read stay apart from the wide ones, so that scanning them decrypts little.
        """CREATE TABLE posts (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            import INTEGER NOT NULL REFERENCES imports, dataset INTEGER NOT NULL REFERENCES datasets,
            identity BLOB NOT NULL, kind TEXT NOT NULL, source_id TEXT,
            person INTEGER REFERENCES people, community INTEGER REFERENCES communities,
            time INTEGER, position REAL, UNIQUE (dataset, identity))""",
        "CREATE TABLE texts (post INTEGER PRIMARY KEY REFERENCES posts ON DELETE CASCADE, text TEXT NOT NULL)",
        """CREATE VIRTUAL TABLE search USING fts5(
            text, content=texts, content_rowid=post, columnsize=0, tokenize='unicode61 remove_diacritics 2')""",
        """CREATE TABLE runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, scheme TEXT NOT NULL,
            recipe TEXT NOT NULL, created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)""",
        # Answers and probabilities are little-endian float32, in the order of the scheme's questions.
        """CREATE TABLE ratings (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            post INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE,
            answers BLOB, probabilities BLOB, evidence TEXT, not_rated TEXT,
            UNIQUE (post, run), CHECK ((answers IS NULL) <> (not_rated IS NULL)))""",
        """CREATE TABLE vectors (
            post INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE, encoder TEXT NOT NULL,
            vector BLOB NOT NULL, UNIQUE (post, encoder))""",
    ):
        db.execute(statement)
    db.table("settings").insert({"name": "secret", "value": os.urandom(32)})


def _language_models(db: Database) -> None:
    for statement in (
        "ALTER TABLE ratings ADD COLUMN trials BLOB",  # answers by trial and question, where a run has several
        "CREATE TABLE schemes (name TEXT PRIMARY KEY, scheme TEXT NOT NULL) WITHOUT ROWID",
        """CREATE TABLE samples (
            run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            post INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE, PRIMARY KEY (run, post)) WITHOUT ROWID""",
        """CREATE TABLE lessons (
            head TEXT NOT NULL, post INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE,
            PRIMARY KEY (head, post)) WITHOUT ROWID""",
    ):
        db.execute(statement)


def _self_states(db: Database) -> None:
    for statement in (
        """CREATE TABLE changes (
            run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            post INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE,
            switch INTEGER, escalation INTEGER, PRIMARY KEY (run, post)) WITHOUT ROWID""",
        "CREATE INDEX changes_of_post ON changes (post)",
        # By the source's ids, since sequences may be imported before their timelines.
        """CREATE TABLE sequences (
            timeline TEXT NOT NULL, name TEXT NOT NULL, change TEXT NOT NULL, posts TEXT NOT NULL,
            summary TEXT NOT NULL, UNIQUE (timeline, name))""",
        """CREATE TABLE summaries (
            id INTEGER PRIMARY KEY AUTOINCREMENT, person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            scope TEXT NOT NULL, method TEXT NOT NULL, basis TEXT NOT NULL, statements TEXT NOT NULL,
            note TEXT NOT NULL, edited TEXT, created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)""",
        "CREATE INDEX summaries_of_person ON summaries (person)",
    ):
        db.execute(statement)


def _corpora(db: Database) -> None:
    for statement in (
        "ALTER TABLE imports ADD COLUMN batch INTEGER",  # the files that came in together
        "ALTER TABLE imports ADD COLUMN member TEXT",  # a file's own name, which in an archive is not the path's
        "UPDATE imports SET batch = id",
        "CREATE INDEX imports_of_dataset ON imports (dataset)",
        "ALTER TABLE row_problems ADD COLUMN last_row INTEGER",
        "CREATE INDEX problems_of_import ON row_problems (import)",
        *(f"ALTER TABLE {table} ADD COLUMN import INTEGER" for table in ("ratings", "changes", "sequences")),
        "ALTER TABLE people ADD COLUMN alias TEXT",
        "ALTER TABLE people ADD COLUMN study_id TEXT",
        "CREATE INDEX people_of_study_id ON people (study_id) WHERE study_id IS NOT NULL",
        "CREATE INDEX samples_of_post ON samples (post)",
        "CREATE INDEX lessons_of_post ON lessons (post)",
        """CREATE TABLE fields (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE,
            privacy INTEGER NOT NULL DEFAULT 0, many INTEGER NOT NULL DEFAULT 0)""",
        """CREATE TABLE post_fields (
            post INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE, field INTEGER NOT NULL,
            value TEXT NOT NULL, PRIMARY KEY (post, field)) WITHOUT ROWID""",
        """CREATE TABLE accounts (
            name TEXT PRIMARY KEY, study_id TEXT NOT NULL, first_time INTEGER, last_time INTEGER,
            attributes TEXT NOT NULL) WITHOUT ROWID""",
        """CREATE TABLE assessments (
            who TEXT NOT NULL, time INTEGER NOT NULL, instrument TEXT NOT NULL, score REAL NOT NULL,
            PRIMARY KEY (who, time, instrument)) WITHOUT ROWID""",
        """CREATE TABLE threads (
            id INTEGER PRIMARY KEY, import INTEGER NOT NULL,
            person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            name TEXT NOT NULL, round INTEGER NOT NULL, UNIQUE (person, name))""",
        """CREATE TABLE turns (
            thread INTEGER NOT NULL REFERENCES threads ON DELETE CASCADE, name TEXT NOT NULL, parent TEXT,
            speaker INTEGER NOT NULL, post INTEGER REFERENCES posts ON DELETE SET NULL, text TEXT)""",
        "CREATE INDEX turns_of_thread ON turns (thread)",
        "CREATE INDEX turns_of_post ON turns (post) WHERE post IS NOT NULL",
        "CREATE TABLE truths (subject TEXT PRIMARY KEY, positive INTEGER NOT NULL, import INTEGER) WITHOUT ROWID",
    ):
        db.execute(statement)


def _review(db: Database) -> None:
    for statement in (
        """CREATE TABLE draws (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, purpose TEXT NOT NULL, design TEXT NOT NULL,
            frame BLOB NOT NULL)""",
        """CREATE TABLE drawn (
            draw INTEGER NOT NULL REFERENCES draws, post INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE,
            place INTEGER NOT NULL, PRIMARY KEY (post, draw)) WITHOUT ROWID""",
        """CREATE TABLE assignments (
            run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, draw INTEGER NOT NULL REFERENCES draws,
            post INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE, PRIMARY KEY (post, run, draw)) WITHOUT ROWID""",
        """CREATE TABLE codes (
            run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            post INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE,
            note TEXT NOT NULL, flagged INTEGER NOT NULL, time REAL NOT NULL, PRIMARY KEY (post, run))""",
        """CREATE TABLE specimens (
            id INTEGER PRIMARY KEY, person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
            method TEXT NOT NULL, text TEXT NOT NULL, UNIQUE (person, method))""",
        """CREATE TABLE verdicts (
            specimen INTEGER NOT NULL REFERENCES specimens ON DELETE CASCADE, coder TEXT NOT NULL, scores TEXT,
            note TEXT NOT NULL, flagged INTEGER NOT NULL, UNIQUE (specimen, coder))""",
    ):
        db.execute(statement)


def _alerts(db: Database) -> None:
    for statement in (
        """CREATE TABLE round_scores (
            scorer TEXT NOT NULL, post INTEGER NOT NULL REFERENCES posts ON DELETE CASCADE, score REAL,
            PRIMARY KEY (post, scorer)) WITHOUT ROWID""",
        """CREATE TABLE follow_ups (
            person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE, decision TEXT NOT NULL, who TEXT NOT NULL,
            created TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)""",
    ):
        db.execute(statement)


def _privacy(db: Database) -> None:
    for statement in (
        """CREATE TABLE log (
            id INTEGER PRIMARY KEY, time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, who TEXT NOT NULL,
            action TEXT NOT NULL, detail TEXT NOT NULL, place TEXT NOT NULL, last_post INTEGER NOT NULL)""",
        "CREATE TABLE erased (hash BLOB PRIMARY KEY) WITHOUT ROWID",
        "ALTER TABLE turns ADD COLUMN author BLOB",  # a keyed hash, by which a speaker can be erased
    ):
        db.execute(statement)


def _packs(db: Database) -> None:
    for statement in (
        # Copies of rows as whole columns, which are read far more quickly. Run 0 is the posts themselves.
        "CREATE TABLE packs (run INTEGER NOT NULL, last INTEGER NOT NULL, columns BLOB NOT NULL, UNIQUE (run, last))",
        "CREATE INDEX ratings_of_run ON ratings (run)",
        "CREATE TRIGGER post_gone AFTER DELETE ON posts BEGIN DELETE FROM packs WHERE run = 0; END",
        "CREATE TRIGGER rating_gone AFTER DELETE ON ratings BEGIN DELETE FROM packs WHERE run = old.run; END",
    ):
        db.execute(statement)


STEPS: list[Callable[[Database], None]] = [
    _first_format,
    _language_models,
    _self_states,
    _corpora,
    _review,
    _alerts,
    _privacy,
    _packs,
]


def version_of(db: Database) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def migrate(db: Database) -> None:
    """Call within a transaction, so that the steps and the new version land together or not at all."""
    for step in STEPS[version_of(db) :]:
        step(db)
    db.execute(f"PRAGMA user_version = {len(STEPS)}")
