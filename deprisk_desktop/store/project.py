"""One study's encrypted file: making it, opening it, and taking turns to write."""

import contextlib
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import filelock
import sqlcipher3
from sqlite_utils import Database

from deprisk_desktop.domain import errors
from deprisk_desktop.store import copies, migrations, posts, runs
from deprisk_desktop.store.keys import PAGE_BYTES, Key, new_salt

# SQLite's primary result codes.
BUSY, READONLY, IOERR, CORRUPT, FULL, CANTOPEN, NOTADB = 5, 8, 10, 11, 13, 14, 26


class Project:
    """An unlocked project. Each thread gets its own connection; any may read while one writes."""

    def __init__(self, path: Path, key: Key) -> None:
        self.path = path.resolve()
        self.key = key
        self._thread = threading.local()
        self._connections: list[Database] = []
        self._lock = filelock.FileLock(f"{self.path}.lock", blocking=False, mode=0o600)

    @classmethod
    def create(cls, path: Path, passphrase: str) -> Self:
        path.touch(mode=0o600, exist_ok=False)
        project = cls(path, Key.derive(passphrase, new_salt()))
        try:
            with project.transaction() as db:
                migrations.migrate(db)
            project._keep_a_journal()
        except BaseException:
            project.close()
            path.unlink()
            raise
        return project

    @classmethod
    def open(cls, path: Path, key: Key) -> Self:
        project = cls(path, key)
        try:
            project._upgrade()
        except BaseException:
            project.close()
            raise
        return project

    def close(self) -> None:
        """Using it again opens it again."""
        self._thread = threading.local()
        while self._connections:
            self._connections.pop().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def connected(self) -> Iterator[Database]:
        """Outside any transaction."""
        with self._explained():
            yield self._database()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """No other window or command has the file open, and it has no journal that could outlive a new file."""
        with self.sole_writer():
            self.close()
            try:
                with self.connected() as db:
                    db.execute("PRAGMA locking_mode = EXCLUSIVE")
                    db.execute("PRAGMA journal_mode = DELETE")
            except errors.ProjectBusyError:
                self.close()
                raise errors.ProjectBusyError(
                    f"{self.path.name} is in use in another window or command. Close that, and try again."
                ) from None
            try:
                yield
            finally:
                self.close()
                self._keep_a_journal()

    @contextmanager
    def reading(self) -> Iterator[Database]:
        """A consistent view of the file, whatever is written meanwhile."""
        with self._explained(), self._database().atomic() as db:
            yield db

    @contextmanager
    def sole_writer(self) -> Iterator[None]:
        """Hold off other writers across many transactions. The system frees the lock if this process dies."""
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise self._busy() from None
        try:
            yield
        finally:
            self._lock.release()

    @contextmanager
    def transaction(self) -> Iterator[Database]:
        with self.sole_writer(), self.brief_transaction() as db:
            yield db

    @contextmanager
    def brief_transaction(self) -> Iterator[Database]:
        """For a small write that no job depends on, such as a coder's answer. It slips in between a job's."""
        with self._explained():
            if (db := self._database()).conn.in_transaction:
                with db.atomic():
                    yield db
            else:
                db.execute("BEGIN IMMEDIATE")
                with db.conn:
                    yield db

    def setting(self, name: str) -> Any:
        with self.reading() as db:
            return next((row["value"] for row in db.table("settings").rows_where("name = ?", [name])), None)

    def set_setting(self, name: str, value: Any) -> None:
        with self.brief_transaction() as db:
            db.table("settings").insert({"name": name, "value": value}, replace=True)

    def renew(self) -> None:
        """Say that posts or people have changed, and not merely ratings grown, so that readers start again."""
        with self.brief_transaction() as db:
            self.set_setting("generation", (self.setting("generation") or 0) + 1)
            posts.pack(db)
            for run in runs.all_runs(db):
                runs.pack(db, run)

    def revision(self) -> int:
        """Changes when another thread or process commits. Compare values from one thread only."""
        with self.reading() as db:
            return db.execute("PRAGMA data_version").fetchone()[0]

    def _upgrade(self) -> None:
        with self.reading() as db:
            version = migrations.version_of(db)
        if version > len(migrations.STEPS):
            raise errors.NewerFormatError(
                f"{self.path.name} was saved by a newer DepRisk (format {version}; this version reads up to "
                f"{len(migrations.STEPS)}). Update DepRisk to open it. The file was not changed."
            )
        if version < len(migrations.STEPS):
            with self.sole_writer():
                if version:
                    copies.back_up(self, Path(f"{self.path}.format-{version}.backup"))
                with self.transaction() as db:
                    migrations.migrate(db)
                    self.renew()
        self._keep_a_journal()
        with contextlib.suppress(errors.ProjectBusyError):  # the next opening will do it
            copies.finish(self)

    def _keep_a_journal(self) -> None:
        """Write-ahead, so that readers go on while a job writes."""
        with self.connected() as db:
            db.execute("PRAGMA journal_mode = WAL")

    def _database(self) -> Database:
        if not hasattr(self._thread, "db"):
            # mode=rw: a file that has gone must be an error, not a new empty database.
            connection = sqlcipher3.connect(
                f"{self.path.as_uri()}?mode=rw", uri=True, isolation_level=None, check_same_thread=False
            )
            connection.execute("PRAGMA cipher_log_level = NONE")
            connection.execute(f"PRAGMA key = {self.key.literal}")
            db = Database(connection, execute_plugins=False)
            self._connections.append(db)
            if connection.execute("PRAGMA cipher_status").fetchone() != ("1",):
                raise errors.DepRiskError("SQLCipher is not encrypting, so nothing was stored. Reinstall DepRisk.")
            # Sorts must not spill to disk: temporary files are not encrypted.
            for pragma in ("temp_store = MEMORY", "foreign_keys = ON", "cache_size = -65536", "secure_delete = ON"):
                connection.execute(f"PRAGMA {pragma}")
            self._thread.db = db
        return self._thread.db

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlcipher3.DatabaseError as error:
            if explanation := self._explain(getattr(error, "sqlite_errorcode", 0) & 0xFF):
                raise explanation from error
            raise

    def _explain(self, code: int) -> errors.DepRiskError | None:
        name = self.path.name
        if code == NOTADB and self.path.stat().st_size >= PAGE_BYTES and not self.key.fits(self.path):
            return errors.WrongPassphraseError(
                f"That is the wrong passphrase for {name}. Check Caps Lock and the keyboard layout, and try again."
            )
        if code in (CORRUPT, NOTADB):
            return errors.DamagedProjectError(
                f"{name} is damaged or incomplete, and was left as it is. Copy it again, or restore a backup."
            )
        if code in (FULL, IOERR) or (code == CANTOPEN and not shutil.disk_usage(self.path.parent).free):
            return errors.DiskFullError(name)
        if code in (READONLY, CANTOPEN):
            return errors.DepRiskError(
                f"{name} has moved, or is in a place that cannot be written to. Open it from a folder of your own."
            )
        return self._busy() if code == BUSY else None

    def _busy(self) -> errors.ProjectBusyError:
        return errors.ProjectBusyError(
            f"{self.path.name} is in use: another DepRisk window or command is writing to it. "
            "Wait for that job to end, or pause it, and try again. Reading and exporting still work."
        )
