"""A file on its way in: its text as a stream, and what its readers have in common."""

import contextlib
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

import charset_normalizer

from deprisk_desktop.domain.errors import AmbiguousDatesError, NoPostsError, UnreadableFileError
from deprisk_desktop.importers import dates
from deprisk_desktop.importers.files import InFile

MAX_LINE_CHARACTERS = 20_000_000
SAMPLE_BYTES = 1 << 20
HEAD_BYTES = 1 << 18  # by which a format is known
SMALL_FILE_BYTES = 200_000
USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Excel and exporters write for English text
_GARBLED = re.compile("â€|ðŸ|Ã[¡-¿]")  # punctuation, emoji and accents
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
    file: InFile
    encoding: str
    excludes: Callable[[str], str | None] = lambda _: None  # why a community is not wanted, for a reader in a hurry

    @classmethod
    def at(cls, path: Path, encoding: str | None = None) -> Source:
        return cls.of(InFile.at(path), encoding)

    @classmethod
    def of(cls, file: InFile, encoding: str | None = None) -> Source:
        if encoding is None:
            sample = file.start(SAMPLE_BYTES).rstrip(_NON_ASCII)  # end on a whole character
            match = charset_normalizer.from_bytes(sample, cp_isolation=USUAL_ENCODINGS).best()
            # UTF-8 with one bad byte would pass for Windows-1252, garbled throughout: better to fail on that byte.
            encoding = match.encoding if match and not _GARBLED.search(str(match)) else "utf_8"
        try:
            "".encode(encoding)
        except LookupError:
            raise file.unreadable(f"{encoding} is not a known text encoding", "Try utf-8 or cp1252") from None
        return cls(file, "utf_8_sig" if encoding.lower().replace("-", "_") in ("utf_8", "utf8") else encoding)

    def head(self) -> str:
        return self.file.start(HEAD_BYTES).decode(self.encoding, "replace")

    @contextlib.contextmanager
    def opened(self) -> Iterator[IO[str]]:
        try:
            with self.file.opened() as data:
                yield io.TextIOWrapper(data, self.encoding, newline="")
        except UnicodeError:
            raise self.unreadable(
                f"it is not {self.encoding.removesuffix('_sig').replace('_', '-')} text throughout",
                "Save it again as UTF-8 CSV or JSON, or name its encoding (--encoding)",
            ) from None

    def lines(self) -> Iterator[str]:
        with self.opened() as stream:
            while line := stream.readline(MAX_LINE_CHARACTERS + 1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise self.unreadable(
                        f"a line is over {MAX_LINE_CHARACTERS:,} characters", "Put a post on each line"
                    )
                yield line

    def unreadable(self, cause: str, way_on: str) -> UnreadableFileError:
        return self.file.unreadable(cause, way_on)

    def ambiguous_dates(self, row: int) -> UnreadableFileError:
        cause = f"its dates are ambiguous, since their parts could be in more than one order (row {row})"
        return self.file.unreadable(cause, f"Say which (--date-order {', '.join(dates.ORDERS)})", AmbiguousDatesError)

    def no_posts(self, cause: str, way_on: str) -> UnreadableFileError:
        return self.file.unreadable(cause, way_on, NoPostsError)
