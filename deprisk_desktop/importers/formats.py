"""Know a file's format by its content. One with no fixed layout is a table, whose columns are guessed."""

import contextlib
from dataclasses import astuple

from deprisk_desktop.domain.errors import UnreadableFileError
from deprisk_desktop.importers.bluesky import BlueskyFeed
from deprisk_desktop.importers.clpsych import ClpsychFile
from deprisk_desktop.importers.diary import Diary
from deprisk_desktop.importers.erisk import EriskThreads, EriskTruth, EriskWritings
from deprisk_desktop.importers.files import (
    COMPRESSED_SUFFIXES,
    TABLE_SUFFIXES,
    TEXT_SUFFIXES,
    UNOPENED_SUFFIXES,
    InFile,
)
from deprisk_desktop.importers.layout import Layout
from deprisk_desktop.importers.mastodon import MastodonOutbox
from deprisk_desktop.importers.reddit import RedditDump, RedditExport
from deprisk_desktop.importers.source import Source
from deprisk_desktop.importers.tables import TableOptions
from deprisk_desktop.importers.x_archive import XArchive

LAYOUTS: tuple[type[Layout], ...] = (
    XArchive, RedditExport, RedditDump, MastodonOutbox, BlueskyFeed,
    ClpsychFile, EriskWritings, EriskThreads, EriskTruth, Diary,
)  # fmt: skip


def layout_of(file: InFile, options: TableOptions) -> Layout | None:
    """A user who names a column wants the file read as a table, unless that would take in what is private."""
    source = Source.of(file, options.encoding)
    head = source.head()
    kind = next((kind for kind in LAYOUTS if kind.recognises(source, head)), None)
    return kind(source, options.date_order) if kind and (kind.alone or not any(astuple(options.columns))) else None


def worth_reading(files: list[InFile], options: TableOptions) -> list[tuple[InFile, Layout | None]]:
    """Of an account's archive only its posts, and never its messages. Diaries come last."""
    known: list[tuple[InFile, Layout | None]] = []
    for file in files:
        layout = None
        with contextlib.suppress(UnreadableFileError):  # reading it will tell
            layout = layout_of(file, options)
        is_table = any(
            suffix in file.name.lower() for suffix in (*TABLE_SUFFIXES, *TEXT_SUFFIXES, *COMPRESSED_SUFFIXES)
        )
        if file.picked or layout or is_table or file.name.lower().endswith(UNOPENED_SUFFIXES):
            known.append((file, layout))
    archives = [file for file, layout in known if layout and layout.alone and not file.picked]
    folders, zips = {id(file.siblings) for file in archives}, {file.path for file in archives}
    return sorted(
        (
            (file, layout)
            for file, layout in known
            if (layout and layout.alone) or not (id(file.siblings) in folders or file.path in zips)
        ),
        key=lambda pair: isinstance(pair[1], Diary),
    )
