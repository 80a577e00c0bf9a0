"""Formats with a fixed layout, known by their content. Any other file is a table, whose columns are guessed."""

from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Protocol

from deprisk_desktop.domain.posts import IncomingPost, PostSequence, RowProblem
from deprisk_desktop.importers.clpsych import ClpsychFile
from deprisk_desktop.importers.source import Source
from deprisk_desktop.importers.tables import TableOptions

HEAD_BYTES = 1 << 18


class FixedFormat(Protocol):
    source: Source
    title: str
    dataset: str
    scheme: str  # of the labels that it may hold

    def items(self) -> Iterator[IncomingPost | RowProblem | PostSequence]: ...


def fixed_format(path: Path, options: TableOptions) -> FixedFormat | None:
    """A user who names a column wants the file read as a table."""
    if any(astuple(options.columns)) or not path.is_file():
        return None
    source = Source.at(path, options.encoding)
    with source.opened() as stream:
        head = stream.buffer.read(HEAD_BYTES).decode(source.encoding, "replace")  # type: ignore[attr-defined]
    return ClpsychFile(source, options.date_order) if ClpsychFile.recognises(head) else None
