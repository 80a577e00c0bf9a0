"""The models on this computer."""

from pathlib import Path

import filelock

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.library.catalogue import EncoderEntry, sha256_of
from deprisk_desktop.locations import home


def gguf_path(entry: EncoderEntry, weight_type: str) -> Path:
    return home() / "models" / f"{entry.identity}-{weight_type}.gguf"


def is_installed(entry: EncoderEntry, weight_type: str) -> bool:
    """Present, and still the bytes that the conversion wrote."""
    path = gguf_path(entry, weight_type)
    receipt = path.with_suffix(".sha256")
    return path.exists() and receipt.exists() and receipt.read_bytes() == sha256_of(path).encode()


def installed_type(entry: EncoderEntry) -> str | None:
    """The weight type that this computer converted first, which was the one that suited it."""
    files = sorted(gguf_path(entry, "*").parent.glob(gguf_path(entry, "*").name), key=lambda file: file.stat().st_mtime)
    types = (file.stem.rpartition("-")[2] for file in files)
    return next((weight_type for weight_type in types if is_installed(entry, weight_type)), None)


def missing_bytes(entry: EncoderEntry) -> int:
    """How much `install` would download."""
    if installed_type(entry):
        return 0
    paths = {checkpoint_folder(entry) / file.name: file.size for file in entry.files}
    return sum(max(0, size - path.stat().st_size) if path.exists() else size for path, size in paths.items())


def install(entry: EncoderEntry, weight_type: str, job: Job) -> Path:
    """The encoder's GGUF, downloaded and converted first if need be."""
    path = gguf_path(entry, weight_type)
    if is_installed(entry, weight_type):
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path.parent / f"{entry.name}.lock", timeout=0.2)
    while not lock.is_locked:
        try:
            lock.acquire()
        except filelock.Timeout:
            job.report("Waiting for another download of the starter model")
    try:
        if not is_installed(entry, weight_type):
            _fetch_and_convert(entry, weight_type, path, job)
    finally:
        lock.release()
    return path


def checkpoint_folder(entry: EncoderEntry) -> Path:
    """Kept after conversion, so that a new adapter or a damaged GGUF never needs the network again."""
    return home() / "models" / entry.name


def _fetch_and_convert(entry: EncoderEntry, weight_type: str, path: Path, job: Job) -> None:
    from deprisk_desktop.library.convert import convert_encoder
    from deprisk_desktop.library.download import download

    checkpoint = checkpoint_folder(entry)
    checkpoint.mkdir(exist_ok=True)
    for file in entry.files:
        download(entry, file, checkpoint, job)
    job.report("Preparing the starter model")
    convert_encoder(checkpoint, entry, weight_type, path)
    path.with_suffix(".sha256").write_bytes(sha256_of(path).encode())
