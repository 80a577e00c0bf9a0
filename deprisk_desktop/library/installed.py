"""The models on this computer."""

from pathlib import Path

import filelock

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.library.catalogue import EncoderEntry, sha256_of
from deprisk_desktop.locations import home


def gguf_path(entry: EncoderEntry) -> Path:
    return home() / "models" / f"{entry.identity}.gguf"


def is_installed(entry: EncoderEntry) -> bool:
    """Present, and still the bytes that the conversion wrote."""
    path = gguf_path(entry)
    receipt = path.with_suffix(".sha256")
    return path.exists() and receipt.exists() and receipt.read_bytes() == sha256_of(path).encode()


def missing_bytes(entry: EncoderEntry) -> int:
    """How much `install` would download."""
    if is_installed(entry):
        return 0
    paths = {checkpoint_folder(entry) / file.name: file.size for file in entry.files}
    return sum(max(0, size - path.stat().st_size) if path.exists() else size for path, size in paths.items())


def install(entry: EncoderEntry, job: Job) -> Path:
    """The encoder's GGUF, downloaded and converted first if need be."""
    path = gguf_path(entry)
    if is_installed(entry):
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path.parent / f"{entry.name}.lock", timeout=0.2)
    while not lock.is_locked:
        try:
            lock.acquire()
        except filelock.Timeout:
            job.report("Waiting for another download of the starter model")
    try:
        if not is_installed(entry):
            _fetch_and_convert(entry, path, job)
    finally:
        lock.release()
    return path


def checkpoint_folder(entry: EncoderEntry) -> Path:
    """Kept after conversion, so that a new adapter or a damaged GGUF never needs the network again."""
    return home() / "models" / entry.name


def _fetch_and_convert(entry: EncoderEntry, path: Path, job: Job) -> None:
    from deprisk_desktop.library.convert import convert_encoder
    from deprisk_desktop.library.download import download

    checkpoint = checkpoint_folder(entry)
    checkpoint.mkdir(exist_ok=True)
    for file in entry.files:
        download(entry, file, checkpoint, job)
    job.report("Preparing the starter model")
    convert_encoder(checkpoint, entry, path)
    path.with_suffix(".sha256").write_bytes(sha256_of(path).encode())
