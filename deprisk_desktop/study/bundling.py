"""Carry models to a computer that has no network, and add what other programs or a stick hold."""

import errno
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.library import bundles, elsewhere, head_files, language_files, starter_files
from deprisk_desktop.library.bundles import Packed
from deprisk_desktop.library.catalogue import starter
from deprisk_desktop.library.files import my_turn, require_room, sha256_of
from deprisk_desktop.library.language_files import LanguageFile
from deprisk_desktop.reports.files import replacing, require_folder
from deprisk_desktop.study import library

SUFFIX = bundles.SUFFIX
SUFFIXES = (".gguf", SUFFIX, head_files.SUFFIX)
STARTER, LANGUAGE_MODEL, HEAD = "starter", "language model", "head"


@dataclass
class AddReport:
    names: list[str] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)  # each with its cause

    def lines(self) -> list[str]:
        return [*(f"Added {name}." for name in self.names), *(f"Passed over {why}" for why in self.passed_over)]


def bundle(out: Path, names: Sequence[str], job: Job) -> list[str]:
    """Returns the names packed: a head brings the starter, which it needs."""
    require_folder(out)
    if out.exists() and not bundles.is_bundle(out):
        raise DepRiskError(f"{out} exists and is not a bundle, so it was left as it is. Choose another name.")
    contents = dict(packed for name in names for packed in _files_of(name, job))
    require_room(out.parent, sum(file.size for file in contents), "The bundle")
    try:
        with replacing(out) as partial:
            bundles.write(partial, list(contents.items()), job)
            partial.chmod(0o644)  # another account will read it
    except OSError as error:
        if error.errno != errno.EFBIG:
            raise
        raise DepRiskError(
            "That disk takes no file so large; FAT32 stops at 4 GB. Format the stick as exFAT, or pack fewer models."
        ) from error
    return list(dict.fromkeys(STARTER if file.kind == STARTER else file.name for file in contents))


def add(path: Path, job: Job, name: str | None = None, copy: bool = False) -> AddReport:
    """A bundle, a head, a GGUF, or every GGUF under a folder."""
    if path.is_file() and bundles.is_bundle(path):
        return AddReport(list(dict.fromkeys(_unpack(path, job))))
    if not path.is_dir():
        return AddReport([library.add_file(path, job, name, copy)])
    if not (found := elsewhere.models_under(path)):
        raise DepRiskError(f"There is no GGUF model under {path}. Choose another folder, or a bundle's file.")
    report = AddReport()
    for each in found:
        try:
            report.names.append(library.add_file(each.path, job, each.name, copy))
        except DepRiskError as error:
            job.check()
            report.passed_over.append(f"{each.name}: {error}")
    if not report.names:
        raise DepRiskError("\n".join(report.lines()))
    return report


def _files_of(name: str, job: Job) -> Iterator[tuple[Packed, Path]]:
    model = library.find_model(name, job)
    if isinstance(model, LanguageFile):
        path = model.path if model.present else language_files.verified_path(model, job)  # packing hashes it
        yield Packed(LANGUAGE_MODEL, model.name, model.size, model.sha256, model.licence), path
        return
    if model:
        path = head_files.path_for(model.name)
        yield Packed(HEAD, model.name, path.stat().st_size, sha256_of(path)), path
    # The checkpoint, and not the GGUF, since each computer converts it to the type that suits its processor.
    for file in starter().files:
        if not (path := starter_files.checkpoint_folder(starter()) / file.name).exists():
            raise DepRiskError("The starter model is not here to pack. Fetch it: `deprisk models download starter`.")
        yield Packed(STARTER, file.name, file.size, file.sha256, starter().licence), path


def _unpack(path: Path, job: Job) -> Iterator[str]:
    """A name in the bundle never becomes a path as it stands."""
    files, pinned = bundles.contents(path), {file.sha256: file.name for file in starter().files}
    for file in files:
        if file.kind == STARTER:
            if file.sha256 not in pinned:
                raise DepRiskError(f"{path.name} holds another starter model. Make it with this version of DepRisk.")
            bundles.extract(path, file, starter_files.checkpoint_folder(starter()) / pinned[file.sha256], job)
            yield STARTER
        elif file.kind == HEAD:
            with tempfile.TemporaryDirectory() as folder:
                bundles.extract(path, file, head := Path(folder, "head"), job)
                yield library.add_head(head, file.name)
        else:
            model = library.as_listed(file.name, file.size, file.sha256)
            with my_turn(model.name, job):
                bundles.extract(path, file, model.path, job)
                yield language_files.record(replace(model, licence=model.licence or file.licence)).name
    if pinned.keys() <= {file.sha256 for file in files}:
        library.download_starter(job)  # its files are all here, so this only converts them
