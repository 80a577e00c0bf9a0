"""Several models in one file, for a computer with no network: a zip archive, uncompressed, with a list of hashes."""

import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.library.files import copy_and_hash, require_room

SUFFIX = ".bundle"
MANIFEST = "deprisk-bundle.json"
FORMAT = 1
MOST_MANIFEST_BYTES = 1 << 20


@dataclass(frozen=True)
class Packed:
    kind: str  # "starter", "language model" or "head"
    name: str  # of the model, or of one of the starter's files
    size: int
    sha256: str
    licence: str = ""

    @property
    def member(self) -> str:
        return f"{self.kind}/{self.name}"


def is_bundle(path: Path) -> bool:
    """Even one that is cut short: the manifest comes first."""
    with path.open("rb") as file:
        return (start := file.read(100)).startswith(b"PK") and MANIFEST.encode() in start


def write(out: Path, contents: Sequence[tuple[Packed, Path]], job: Job) -> None:
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "files": [asdict(file) for file, _ in contents]}))
        for file, path in contents:
            with path.open("rb") as source, archive.open(file.member, "w", force_zip64=True) as target:
                if copy_and_hash(source, target, f"Packing {file.name}", file.size, job) != file.sha256:
                    raise DepRiskError(f"{path} is damaged, so no bundle was made. Download or add it again.")


def contents(bundle: Path) -> list[Packed]:
    with _opened(bundle) as archive, archive.open(MANIFEST) as file:
        manifest = json.loads(file.read(MOST_MANIFEST_BYTES))
        if manifest["format"] > FORMAT:
            raise DepRiskError(f"{bundle.name} was made by a newer DepRisk. Update this one to add it.")
        files = [Packed(**file) for file in manifest["files"]]
        if any(file.size != archive.getinfo(file.member).file_size for file in files):
            raise zipfile.BadZipFile
        return files


def extract(bundle: Path, file: Packed, path: Path, job: Job) -> None:
    """Nothing is at `path` until it has all been checked."""
    path.parent.mkdir(parents=True, exist_ok=True)
    require_room(path.parent, file.size, file.name)
    partial = path.with_name(f"{path.name}.partial")
    try:
        with _opened(bundle) as archive, archive.open(file.member) as source, partial.open("wb") as target:
            if copy_and_hash(source, target, f"Installing {file.name}", file.size, job) != file.sha256:
                raise zipfile.BadZipFile
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _opened(bundle: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(bundle) as archive:
            yield archive
    except (zipfile.BadZipFile, EOFError, KeyError, NotImplementedError, TypeError, ValueError) as error:
        raise DepRiskError(
            f"{bundle.name} is damaged or incomplete. Nothing damaged was installed. "
            "Copy it again, and eject the stick before you unplug it."
        ) from error
