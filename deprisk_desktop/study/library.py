"""The model library: what there is, what suits this computer, and getting, adding and removing models."""

import contextlib
import re
from dataclasses import replace
from pathlib import Path

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.hardware import memory_needed
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.domain.wording import size
from deprisk_desktop.inference import machine
from deprisk_desktop.library import catalogue, head_files, language_files, starter_files
from deprisk_desktop.library.catalogue import LanguageEntry, encoders, starter
from deprisk_desktop.library.files import copy_and_hash, my_turn, require_room, sha256_of
from deprisk_desktop.library.language_files import LanguageFile
from deprisk_desktop.raters.post_head import PostHead
from deprisk_desktop.reports.files import replacing
from deprisk_desktop.study import encoding
from deprisk_desktop.study.encoding import TaughtHead
from deprisk_desktop.study.runs import unused_name

STARTER = "starter"
_SHARD = re.compile(r"-\d{5}-of-(?!00001)\d{5}\.gguf\Z", re.IGNORECASE)


def find_model(name: str, job: Job) -> LanguageFile | TaughtHead | None:
    """None is the starter with its own heads. A file's path adds that file to the library first."""
    if is_starter(name):
        return None
    if path := head_files.listed().get(name):
        return TaughtHead(name, PostHead.load(path))
    if model := language_files.listed().get(name.lower()):
        return model
    if Path(name).is_file():
        return find_model(add_file(Path(name), job), job)
    if entry := catalogue.language_models().get(name.lower()):
        raise DepRiskError(
            f"{entry.name} is not on this computer. Fetch it with `deprisk models download {entry.name}` "
            f"({size(entry.download_bytes)}) or in the Models view, or add a bundle that holds it."
        )
    raise _no_model(name)


def is_starter(name: str) -> bool:
    return name in (STARTER, starter().repository, starter().repository.rpartition("/")[2])


def entry_for(name: str) -> LanguageEntry:
    if entry := catalogue.language_models().get(name.lower()):
        return entry
    names = ", ".join([STARTER, *catalogue.language_models()])
    raise DepRiskError(f'The catalogue has no "{name}". Choose from: {names}; or give a repository and a file in it.')


def entry_on_hub(repository: str, file: str) -> LanguageEntry:
    """Asks the hub, and pins what it serves now. A file that the catalogue knows keeps the catalogue's name."""
    from deprisk_desktop.library.download import look_up

    if not file.lower().endswith(".gguf"):
        raise DepRiskError(f"{file} is not a GGUF file. Choose one that ends in .gguf from the repository's files.")
    _require_whole(file)
    revision, pinned = look_up(repository, file, language_files.by_hand(repository, file))
    name = _name_for(Path(file).name, pinned.sha256)
    licence = f"see huggingface.co/{repository}"
    return catalogue.language_models().get(name) or LanguageEntry(name, name, repository, revision, licence, (pinned,))


def misfit(entry: LanguageEntry) -> str:
    """A warning, if the model is too large for this computer's memory."""
    if (hardware := machine.hardware(Job())).holds(entry.size):
        return ""
    return (
        f"{entry.title} will not fit in this computer's memory: it needs about {size(memory_needed(entry.size))} "
        f"beside the system and other programs, and there are {size(hardware.memory_bytes)} in all."
    )


def download_starter(job: Job) -> None:
    for entry in encoders():
        starter_files.install(entry, encoding.weight_type_here(job), job)


def download(entry: LanguageEntry, job: Job) -> None:
    model = language_files.install(entry, job, machine.hardware(job).weight_type)
    if not entry.architecture:  # not from the catalogue, so it may be any kind of GGUF
        try:
            machine.architecture_of(model.path, job)
        except DepRiskError:
            job.check()
            language_files.remove(model.name)
            raise


def add_file(path: Path, job: Job, name: str | None = None, copy: bool = False) -> str:
    """A head is copied. A GGUF is used where it lies, unless `copy`. Returns its name in the library."""
    if not path.is_file():
        raise DepRiskError(f"There is no file at {path}. Check the name and the folder.")
    with path.open("rb") as file:
        start = file.read(9)
    if start[8:] == b"{" and not start.startswith(b"GGUF") and path.suffix != ".safetensors":
        return add_head(path, name or head_files.name_from(path.stem))
    if not start.startswith(b"GGUF"):
        raise DepRiskError(f"{path.name} is not a GGUF model, a taught head or a whole bundle. Choose one of those.")
    _require_whole(path.name)
    place = str(path.absolute())
    for model in language_files.listed().values():
        if str(model.path) == place and not copy and language_files.is_intact(model, job):
            return model.name
    job.report(f"Reading {path.name}")
    machine.architecture_of(path, job)
    sha256 = sha256_of(path, job)
    model = as_listed(name or path.stem, path.stat().st_size, sha256)
    with my_turn(model.name, job):
        if copy:
            require_room(language_files.own_path(model.name).parent, model.size, path.name)
            with replacing(model.path) as partial, path.open("rb") as source, partial.open("wb") as target:
                if copy_and_hash(source, target, f"Copying {path.name}", model.size, job) != sha256:
                    raise DepRiskError(f"{path.name} changed while it was copied. Try again.")
        elif path.resolve() == model.path.resolve() or not language_files.is_intact(model, job):  # else it has a copy
            model = replace(model, elsewhere=place)
        return language_files.record(model).name


def add_head(path: Path, name: str) -> str:
    head = PostHead.load(path)
    for known, file in head_files.listed().items():
        with contextlib.suppress(DepRiskError):
            if PostHead.load(file).sha256 == head.sha256:
                return known
    write_head(head, name := unused_name(name, _taken()))
    return name


def write_head(head: PostHead, name: str) -> None:
    (target := head_files.path_for(name)).parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as partial:
        partial.write_bytes(head.to_bytes())


def as_listed(words: str, size_in_bytes: int, sha256: str) -> LanguageFile:
    """A receipt for a file of the library's own, under the name that these bytes should have."""
    name = _name_for(words, sha256)
    entry = catalogue.language_models().get(name)
    return LanguageFile(name, size_in_bytes, sha256, entry.licence if entry else "")


def remove(name: str) -> str:
    """Returns what happened."""
    model = language_files.listed().get(name.lower())
    if path := head_files.listed().get(name):
        path.unlink()
    elif not (starter_files.remove(starter()) if is_starter(name) else language_files.remove(name.lower())):
        raise _no_model(name)
    kept = f" Its file, {model.path}, is where it was." if model and model.elsewhere else ""
    return f"Removed {name}.{kept} Runs that it made are unchanged."


def require_free(name: str) -> None:
    head_files.path_for(name)
    if name.casefold() in {taken.casefold() for taken in _taken()}:
        raise DepRiskError(f'There is a model or head called "{name}" already. Choose another name, or remove it.')


def _name_for(words: str, sha256: str) -> str:
    """The same bytes keep the name that they have, and no other file takes a name from the catalogue."""
    for entry in catalogue.language_models().values():
        if sha256 in (entry.converted_sha256 or [entry.files[0].sha256]):
            return entry.name
    listed = language_files.listed()
    same = next((model.name for model in listed.values() if model.sha256 == sha256), None)
    gone = {model.name for model in listed.values() if not model.path.exists()} - catalogue.language_models().keys()
    return same or unused_name(language_files.name_from(words), {name.lower() for name in _taken()} - gone)


def _taken() -> set[str]:
    fixed = STARTER, starter().repository.rpartition("/")[2]
    return {*fixed, *catalogue.language_models(), *language_files.listed(), *head_files.listed()}


def _require_whole(file: str) -> None:
    if _SHARD.search(file):
        raise DepRiskError(f"{file} is one part of a split model. Choose a single file, or join the parts into one.")


def _no_model(name: str) -> DepRiskError:
    names = ", ".join([STARTER, *language_files.listed(), *head_files.listed()])
    return DepRiskError(f'There is no model "{name}" on this computer. It has: {names}. See `deprisk models list`.')
