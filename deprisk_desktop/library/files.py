"""Large files: hashing and copying them with progress, making room, and taking turns."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import filelock

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.wording import size
from deprisk_desktop.locations import home

CHUNK_BYTES = 1 << 23
QUIET_BYTES = 1 << 27  # so much takes a moment, and needs no progress


def models_folder() -> Path:
    return home() / "models"


def sha256_of(path: Path, job: Job | None = None) -> str:
    with path.open("rb") as file:
        return copy_and_hash(file, None, f"Verifying {path.name}", path.stat().st_size, job or Job())


def copy_and_hash(source: IO[bytes], target: IO[bytes] | None, stage: str, total: int, job: Job) -> str:
    digest, done = hashlib.sha256(), 0
    while chunk := source.read(CHUNK_BYTES):
        digest.update(chunk)
        if target:
            target.write(chunk)
        if (done := done + len(chunk)) > QUIET_BYTES:
            job.report(stage, done, total, "bytes")
    return digest.hexdigest()


def require_room(folder: Path, needed: int, what: str) -> None:
    if needed > (free := shutil.disk_usage(folder).free):
        raise DepRiskError(
            f"{what} needs {size(needed)} on the disk that holds {folder}, which is too full ({size(free)} free). "
            "Free some space or use another disk; DEPRISK_HOME moves the models."
        )


@contextmanager
def my_turn(name: str, job: Job) -> Iterator[None]:
    """Wait while another window or command installs the model of this name."""
    models_folder().mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(models_folder() / f"{name}.lock", timeout=0.2)
    while not lock.is_locked:
        try:
            lock.acquire()
        except filelock.Timeout:
            job.report(f"Waiting for another download of {name}")
    try:
        yield
    finally:
        lock.release()
