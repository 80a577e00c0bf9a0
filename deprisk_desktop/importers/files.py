"""The files under a path: in folders, zips and workbooks, and compressed. Each is read in place, and never unpacked."""

import contextlib
import csv
import functools
import gzip
import io
import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from compression import zstd
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import IO, Any

from deprisk_desktop.domain.errors import UnreadableFileError

TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xls", ".ods")
TEXT_SUFFIXES = (".txt", ".md")
COMPRESSED_SUFFIXES = (".gz", ".zst")
SUFFIXES = (*TABLE_SUFFIXES, *TEXT_SUFFIXES, *COMPRESSED_SUFFIXES, ".zip", ".js", ".xml")
UNOPENED_SUFFIXES = (".zip", ".bz2", ".xz", ".tar", ".tgz")  # named when they are passed over
# How many times its size a file may expand to, once past some megabytes. Real text reaches about 20.
MOST_EXPANSION, MOST_ZSTD_EXPANSION, FREE_BYTES = 500, 2000, 32_000_000
MOST_MEMBERS = 200_000
LARGEST_WORKBOOK = 2_000_000_000  # bytes, unpacked: a workbook is read into memory
MOST_CELLS = 200_000_000
ZSTD_WINDOW_BITS = 31  # as the Reddit dumps need
_ZIP, _GZIP, _ZSTD, _OFFICE = b"PK\x03\x04", b"\x1f\x8b\x08", b"\x28\xb5\x2f\xfd", b"\xd0\xcf\x11\xe0"
_PARALLEL_ZSTD = b"\x50\x2a\x4d\x18"
_UNPACKED_DUMP = re.compile(r"R[SC]_\d{4}-\d\d|[\w-]+_(submissions|comments)")
_DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, zstd.ZstdError, zipfile.BadZipFile)


@dataclass(eq=False)
class InFile:
    path: Path  # on disk: the file, or the archive that holds it
    name: str
    home: str  # the name of the folder or archive that it is in
    size: int
    raw: Callable[[], IO[bytes]]
    picked: bool = False  # by the user, and not found in a folder or archive
    siblings: dict[str, InFile] = field(default_factory=dict)  # by their names in lower case
    _reading: IO[bytes] | None = None

    @classmethod
    def at(cls, path: Path, picked: bool = True) -> InFile:
        if not path.is_file():
            raise UnreadableFileError(f"There is no file at {path}. Check the name and the folder.")
        name, folder = printable(path.name), printable(path.absolute().parent.name)
        return cls(path, name, folder, path.stat().st_size, lambda: path.open("rb"), picked)

    @property
    def plain_name(self) -> PurePosixPath:
        """Without the ending of its compression."""
        name = PurePosixPath(self.name)
        return name.with_suffix("") if name.suffix.lower() in COMPRESSED_SUFFIXES else name

    @property
    def position(self) -> int:
        """How much of `size` has been read."""
        return self._reading.tell() if self._reading and not self._reading.closed else 0

    @contextlib.contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        try:
            with self.raw() as raw:
                start = raw.read(4)
                raw.seek(0)
                self._reading = raw
                if start in (_ZSTD, _PARALLEL_ZSTD):
                    window: Any = {zstd.DecompressionParameter.window_log_max: ZSTD_WINDOW_BITS}
                    yield _limited(zstd.ZstdFile(raw, options=window), self, MOST_ZSTD_EXPANSION)
                else:
                    yield _limited(gzip.GzipFile(fileobj=raw), self, MOST_EXPANSION) if start[:3] == _GZIP else raw
        except _DAMAGE:
            raise self.unreadable("it is damaged or cut short", "Download or copy it again") from None

    def start(self, size: int) -> bytes:
        with self.opened() as stream:
            return stream.read(size)

    def unreadable(
        self, cause: str, way_on: str, kind: type[UnreadableFileError] = UnreadableFileError
    ) -> UnreadableFileError:
        within = f" in {printable(self.path.name)}" * (not self.name.startswith(printable(self.path.name)))
        return kind(f"Nothing was imported from {self.name}{within}: {cause}. {way_on}.")


def files_under(path: Path) -> list[InFile]:
    """The file, or those in the folder or zip that could hold posts. Each sheet of a workbook is one."""
    if not path.is_dir():
        (file := InFile.at(path)).siblings = _Neighbours(path.parent)
        return _unpacked(file, zips=True)
    found = [p for p in sorted(path.rglob("*")) if _may_hold_posts(p.relative_to(path).parts) and p.is_file()]
    files = _with_siblings({str(p.relative_to(path).as_posix()): InFile.at(p, picked=False) for p in found})
    if not (files := [inner for file in files for inner in _unpacked(file, zips=True)]):
        raise UnreadableFileError(f"The folder {path} holds no file of a kind that DepRisk reads. Choose another.")
    return files


def printable(name: object) -> str:
    """A file's name need not be valid Unicode."""
    return str(name).encode(errors="surrogateescape").decode(errors="replace")


class _Neighbours(dict[str, InFile]):
    """Of a file that was picked alone. Only one that is asked for by name is looked at."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, name: str, default: Any = None) -> Any:
        return InFile.at(self._folder / name) if (self._folder / name).is_file() else default


def _may_hold_posts(parts: tuple[str, ...]) -> bool:
    if any(part.startswith((".", "__MACOSX", "~$")) for part in parts):
        return False
    return parts[-1].lower().endswith(SUFFIXES + UNOPENED_SUFFIXES) or bool(_UNPACKED_DUMP.fullmatch(parts[-1]))


def _with_siblings(files: dict[str, InFile]) -> list[InFile]:
    folders = defaultdict[str, dict[str, InFile]](dict)
    for place, file in files.items():
        file.siblings = folders[place.rpartition("/")[0]]
        file.siblings[file.name.lower()] = file
    namesakes = Counter(folder.rpartition("/")[2] for folder in folders)
    for folder, inside in folders.items():  # S01/diary and S02/diary are two people's
        for file in inside.values() if namesakes[folder.rpartition("/")[2]] > 1 else ():
            file.home = printable(folder.rpartition("/")[0] or folder)
    return list(files.values())


def _unpacked(file: InFile, zips: bool) -> list[InFile]:
    if not (file.picked or file.name.lower().endswith((".zip", ".xlsx", ".xls", ".ods"))):
        return [file]
    with file.raw() as raw:
        start = raw.read(4)
    if start == _OFFICE:
        return _sheets(file)
    if start != _ZIP:
        return [file]
    try:
        archive = zipfile.ZipFile(file.path if zips else file.raw())
    except zipfile.BadZipFile:
        raise file.unreadable("it is a damaged or incomplete workbook or zip archive", "Copy it again") from None
    members = archive.infolist()
    size = sum(member.file_size for member in members)
    if len(members) > MOST_MEMBERS or size > max(FREE_BYTES, MOST_EXPANSION * file.size):
        cause = f"it holds over {MOST_MEMBERS:,} files, or expands to over {MOST_EXPANSION} times its size"
        raise file.unreadable(cause, "If you trust it, unpack it and import the folder")
    if {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
        if size > LARGEST_WORKBOOK or _cells_in(archive) > MOST_CELLS:
            raise file.unreadable(
                "it is too large a workbook", "Clear any stray cells far from the table, or save it as CSV"
            )
        return _sheets(file)
    if "[Content_Types].xml" in archive.namelist():
        raise file.unreadable("it is an Office document, and no workbook", "Save it as plain text")
    return _members(file, archive) if zips else [file]


def _members(file: InFile, archive: zipfile.ZipFile) -> list[InFile]:
    members, stem = {}, PurePosixPath(file.name).stem
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        place = PurePosixPath(member.filename)
        if not member.is_dir() and _may_hold_posts(place.parts):
            if member.flag_bits & 1 or member.compress_type not in (
                zipfile.ZIP_STORED,
                zipfile.ZIP_DEFLATED,
                zipfile.ZIP_ZSTANDARD,
                zipfile.ZIP_BZIP2,
                zipfile.ZIP_LZMA,
            ):
                raise file.unreadable(
                    "it has a password, or an unusual compression", "Unpack it, and import the folder"
                )
            opener = functools.partial(archive.open, member)
            members[member.filename] = InFile(
                file.path, place.name, place.parent.name or stem, member.file_size, opener
            )
    files = [inner for member in _with_siblings(members) for inner in _unpacked(member, zips=False)]
    if file.picked and all(inner.name.lower().endswith(".zip") for inner in files):
        raise file.unreadable("it holds no file of a kind that DepRisk reads", "Unpack any archive within it")
    if len(files) == 1:
        files[0].picked = file.picked
    return files


def _cells_in(archive: zipfile.ZipFile) -> int:
    most = 0
    for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
        with archive.open(name) as sheet:
            if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096)):
                most = max(
                    most, functools.reduce(lambda n, letter: 26 * n + letter - 64, corner[1], 0) * int(corner[2])
                )
    return most


_OUR_DICTIONARY = "column,type,meaning,values\r\n".encode("utf-8-sig")  # the second sheet of an export


def _sheets(file: InFile) -> list[InFile]:
    """As CSV, so that a sheet is read just as the same table in that form would be."""
    from python_calamine import CalamineError, CalamineWorkbook

    def cell(value: object) -> object:
        return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value

    sheets = {}
    try:
        with file.raw() as raw, CalamineWorkbook.from_filelike(raw) as book:
            for name in book.sheet_names:
                rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                csv.writer(text := io.StringIO()).writerows(map(cell, row) for row in rows)
                sheets[name] = text.getvalue().encode("utf-8-sig") if rows else b""
    except (CalamineError, *_DAMAGE):
        raise file.unreadable(
            "it is no workbook, or is damaged or has a password", "Save it again as XLSX or CSV"
        ) from None
    filled = {name: data for name, data in sheets.items() if data and not data.startswith(_OUR_DICTIONARY)} or {"": b""}
    return [
        replace(
            file,
            name=file.name + f" ({name.replace('/', ' ').replace('.', ' ')})" * (len(filled) > 1),
            size=len(data),
            raw=functools.partial(io.BytesIO, data),
            picked=file.picked and len(filled) == 1,
        )
        for name, data in filled.items()
    ]


def _limited(stream: Any, file: InFile, most: int) -> IO[bytes]:
    class Limited(io.RawIOBase):
        def readable(self) -> bool:
            return True

        def readinto(self, buffer: Any) -> int:
            if stream.tell() > max(FREE_BYTES, most * file.position):
                raise file.unreadable(f"it expands to over {most} times its size", "If you trust it, unpack it first")
            return stream.readinto(buffer)

    return io.BufferedReader(Limited(), 1 << 18)
