"""A file on its way in: its text as a stream, and what its readers have in common."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import charset_normalizer

from deprisk_desktop.domain.errors import UnreadableFileError

MAX_LINE_CHARACTERS = 20_000_000
SAMPLE_BYTES = 1 << 20
SMALL_FILE_BYTES = 200_000
USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Excel and exporters write for English text
_NON_ASCII = bytes(range(128, 256))


def read_small_text(path: Path) -> str:
    """A scheme or a prompt, as an editor saved it."""
    source = Source.at(path)
    if path.stat().st_size > SMALL_FILE_BYTES:
        raise UnreadableFileError(
            f"{path.name} is over {SMALL_FILE_BYTES // 1000} kB. Check that it is the right file."
        )
    with contextlib.suppress(UnicodeError):
        if "\0" not in (text := path.read_text(source.encoding)) and not text.startswith("{\\rtf"):
            return text
    raise UnreadableFileError(f"{path.name} is not plain text. Save it again as plain text, in UTF-8.")


class Record(NamedTuple):
    row: int  # as a spreadsheet or editor would number it
    cells: dict[str, Any]


@dataclass
class Source:
    path: Path
    encoding: str
    bytes_read: int = 0

    @classmethod
    def at(cls, path: Path, encoding: str | None = None) -> Source:
        if not path.is_file():
            raise UnreadableFileError(f"There is no file at {path}. Check the name and the folder.")
        if encoding is None:
            with path.open("rb") as file:
                sample = file.read(SAMPLE_BYTES).rstrip(_NON_ASCII)  # end on a whole character
            match = charset_normalizer.from_bytes(sample, cp_isolation=USUAL_ENCODINGS).best()
            # UTF-8 with one bad byte would pass for Windows-1252, garbled throughout: better to fail on that byte.
            encoding = match.encoding if match and "â€" not in str(match) else "utf_8"
        return cls(path, "utf_8_sig" if encoding.lower().replace("-", "_") in ("utf_8", "utf8") else encoding)

    @contextlib.contextmanager
    def opened(self) -> Iterator[IO[str]]:
        try:
            stream = self.path.open(encoding=self.encoding, newline="")
        except LookupError:
            raise self.unreadable(f"{self.encoding} is not a known text encoding", "Try utf-8 or cp1252") from None
        try:
            with stream:
                yield stream
        except UnicodeError:
            raise self.unreadable(
                f"it is not {self.encoding.removesuffix('_sig').replace('_', '-')} text throughout",
                "Save it again as UTF-8 CSV or JSON, or name its encoding (--encoding)",
            ) from None

    def lines(self) -> Iterator[str]:
        with self.opened() as stream:
            self.bytes_read = 0
            while line := stream.readline(MAX_LINE_CHARACTERS + 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise self.unreadable(
                        f"a line is over {MAX_LINE_CHARACTERS:,} characters", "Put a post on each line"
                    )
                self.bytes_read += len(line)  # near enough for a progress bar
                yield line

    def unreadable(self, cause: str, way_on: str) -> UnreadableFileError:
        return UnreadableFileError(f"Nothing was imported from {self.path.name}: {cause}. {way_on}.")
