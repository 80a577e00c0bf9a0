"""Whole copies of a project: backups, and the rewriting that drops old pages or changes the key.

A copy is made under another name and then moved into place, so a crash leaves the old file or the new one.
"""

import contextlib
import glob
import os
from pathlib import Path
from typing import TYPE_CHECKING

from deprisk_desktop.domain.errors import WrongPassphraseError
from deprisk_desktop.store.keys import Key

if TYPE_CHECKING:
    from deprisk_desktop.store.project import Project

STALE, FORMER_KEY = "holds old pages", "former key"  # settings, which outlast a crash


def own_backups(project: Project) -> list[Path]:
    return sorted(project.path.parent.glob(f"{glob.escape(project.path.name)}.format-*.backup"))


def back_up(project: Project, out: Path, key: Key | None = None) -> None:
    """It holds only what is in use. A job may go on writing meanwhile."""
    partial = Path(f"{out}.partial")
    try:
        _copy(project, partial, key or project.key)
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)


def rewrite(project: Project, key: Key) -> None:
    """Call with `Project.alone`. Backups that are left with the old key get the new one when it is next opened."""
    partial = Path(f"{project.path}.partial")
    try:
        _copy(project, partial, key, remember_key=key != project.key)
        project.close()
        partial.replace(project.path)
    finally:
        partial.unlink(missing_ok=True)
    project.key = key


def finish(project: Project) -> None:
    """Whatever an erasure or a change of key has left to do."""
    if project.setting(STALE):
        with project.alone():
            rewrite(project, project.key)
    if former := project.setting(FORMER_KEY):
        with project.sole_writer():
            for path in own_backups(project):
                with (
                    contextlib.suppress(WrongPassphraseError),
                    type(project)(path, Key(former, project.key.salt)) as old,
                ):
                    _copy(old, partial := Path(f"{path}.partial"), project.key)
                    old.close()
                    partial.replace(path)
            project.set_setting(FORMER_KEY, None)


def _copy(project: Project, partial: Path, key: Key, remember_key: bool = False) -> None:
    for leftover in ("", "-wal", "-shm", "-journal"):
        Path(f"{partial}{leftover}").unlink(missing_ok=True)
    partial.touch(0o600)
    with project.connected() as db:
        db.execute("VACUUM INTO ?", [str(partial.absolute())])
    with type(project)(partial, project.key) as copy, copy.connected() as db:
        db.execute("PRAGMA journal_mode = OFF")
        db.execute("DELETE FROM settings WHERE name = ?", [STALE])
        if remember_key:
            db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [FORMER_KEY, project.key.secret])
        if key != project.key:
            db.execute(f"PRAGMA rekey = {key.literal}")
        db.execute("PRAGMA journal_mode = WAL")
    with type(project)(partial, key) as copy:
        copy.setting("secret")  # it opens
    with partial.open("rb+") as file:
        os.fsync(file.fileno())
