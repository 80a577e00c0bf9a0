"""The language models on this computer. Each has a receipt, written last, with its place and its hash."""

import contextlib
import json
import re
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.library.catalogue import LanguageEntry
from deprisk_desktop.library.files import models_folder, my_turn, require_room, sha256_of

_verified: set[tuple[object, ...]] = set()


@dataclass(frozen=True)
class LanguageFile:
    name: str
    size: int
    sha256: str
    licence: str = ""
    elsewhere: str = ""  # the path of a file that is not ours to copy or delete

    @property
    def path(self) -> Path:
        return Path(self.elsewhere) if self.elsewhere else own_path(self.name)

    @property
    def present(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size == self.size


def own_path(name: str) -> Path:
    return models_folder() / f"{name}.gguf"


def name_from(words: str) -> str:
    """A model's name is also a file's."""
    return re.sub(r"[^a-z0-9._]+", "-", words.lower().removesuffix(".gguf"))[:80].strip("-._") or "model"


def listed() -> dict[str, LanguageFile]:
    found = {}
    for receipt in sorted(models_folder().glob("*.json")):
        with contextlib.suppress(ValueError, TypeError):  # one cut short by a crash: the model is simply not installed
            found[receipt.stem] = LanguageFile(**json.loads(receipt.read_bytes()) | {"name": receipt.stem})
    return found


def record(model: LanguageFile) -> LanguageFile:
    models_folder().mkdir(parents=True, exist_ok=True)
    (models_folder() / f"{model.name}.json").write_text(json.dumps(asdict(model)))
    _verified.add(_state(model))
    return model


def is_intact(model: LanguageFile, job: Job) -> bool:
    """Each process hashes the whole file before it first uses it, and again if it has been touched."""
    if model.present and _state(model) not in _verified and sha256_of(model.path, job) == model.sha256:
        _verified.add(_state(model))
    return model.present and _state(model) in _verified


def verified_path(model: LanguageFile, job: Job) -> Path:
    if is_intact(model, job):
        return model.path
    fault = "has changed or is damaged" if model.path.exists() else "is gone"
    raise DepRiskError(f"The file of {model.name}, {model.path}, {fault}, and was not used. Download or add it again.")


def fetched_bytes(entry: LanguageEntry) -> int:
    """Of an unfinished download."""
    return sum(file.stat().st_size for file in _downloads(entry.name).glob("*"))


def install(entry: LanguageEntry, job: Job, weight_type: str = "Q8_0") -> LanguageFile:
    """Downloaded, and converted to that type if need be, unless it is here and intact."""
    from deprisk_desktop.library.convert_llama import convert_llama
    from deprisk_desktop.library.download import download

    with my_turn(entry.name, job):
        if (model := listed().get(entry.name)) and is_intact(model, job):
            return model
        folder, path = _downloads(entry.name), own_path(entry.name)
        folder.mkdir(parents=True, exist_ok=True)
        require_room(folder, entry.download_bytes + entry.converted_size - fetched_bytes(entry), entry.title)
        if entry.converted_size:
            for file in entry.files:
                download(entry, file, folder / file.name, "Another computer can fetch it, and make a bundle.", job)
            convert_llama(folder, weight_type, path, job)
            sha256 = sha256_of(path, job)
        else:
            (file,) = entry.files
            sha256 = file.sha256
            download(entry, file, folder / sha256, by_hand(entry.repository, file.name), job)
            (folder / sha256).replace(path)
        model = record(LanguageFile(entry.name, path.stat().st_size, sha256, entry.licence))
        shutil.rmtree(folder)
        return model


def by_hand(repository: str, file: str) -> str:
    return f"You can also fetch {file} from huggingface.co/{repository} in any browser, and add that file."


def remove(name: str) -> bool:
    """Also what has arrived of it. A file that lies elsewhere stays there. Returns whether there was anything."""
    receipt, folder = models_folder() / f"{name}.json", _downloads(name)
    found = name == name_from(name) and (receipt.exists() or folder.exists())  # a name, and not a path
    if found:
        elsewhere = model.elsewhere if (model := listed().get(name)) else ""
        if not elsewhere or Path(elsewhere).resolve() != own_path(name).resolve():
            own_path(name).unlink(missing_ok=True)
        receipt.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
    return found


def _downloads(name: str) -> Path:
    return models_folder() / "downloads" / name


def _state(model: LanguageFile) -> tuple[object, ...]:
    about = model.path.stat()
    return model.path, model.sha256, about.st_size, about.st_mtime_ns, about.st_ctime_ns
