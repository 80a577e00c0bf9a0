"""The starter model on this computer."""

from pathlib import Path

from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.library.catalogue import EncoderEntry
from deprisk_desktop.library.files import models_folder, my_turn, sha256_of
from deprisk_desktop.locations import shipped


def gguf_path(entry: EncoderEntry, weight_type: str) -> Path:
    return models_folder() / f"{entry.identity}-{weight_type}.gguf"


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
    if not is_installed(entry, weight_type):
        from deprisk_desktop.library.convert_bert import convert_encoder

        with my_turn(entry.name, job):
            if not is_installed(entry, weight_type):
                checkpoint = _fetch(entry, job)
                job.report("Preparing the starter model")
                convert_encoder(checkpoint, entry, weight_type, path)
                path.with_suffix(".sha256").write_bytes(sha256_of(path).encode())
    return path


def checkpoint_folder(entry: EncoderEntry) -> Path:
    """Kept after conversion, so that a new adapter or a damaged GGUF never needs the network again."""
    carried = shipped("models", entry.name, "checkpoint")  # by an installer
    return carried if carried.is_dir() else models_folder() / entry.name


def remove(entry: EncoderEntry) -> bool:
    """Returns whether there was anything."""
    files = [*models_folder().glob(f"{entry.name}-*L-*"), *(models_folder() / entry.name).glob("*")]
    for file in files:
        file.unlink()
    return bool(files)


def _fetch(entry: EncoderEntry, job: Job) -> Path:
    from deprisk_desktop.library.download import download

    folder, names = checkpoint_folder(entry), " and ".join(file.name for file in entry.files)
    folder.mkdir(exist_ok=True)
    by_hand = f"With no network, add a bundle, or copy {names} from huggingface.co/{entry.repository} into {folder}."
    for file in entry.files:
        download(entry, file, folder / file.name, by_hand, job)
    return folder
