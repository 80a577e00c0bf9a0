"""Posts as they arrive from a file, and as they are shown."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import IntEnum

import numpy as np

from deprisk_desktop.domain.ratings import Rating

MAX_POST_CHARACTERS = 1_000_000
# What a site leaves in place of a post that has gone.
PLACEHOLDERS = {"[removed]", "[deleted]", "[removed by reddit]", "[ removed by reddit ]", "[deleted by user]"}
TIMELINE_KIND = "clpsych:"  # with its timeline, since a post's id need be unique only within that
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(slots=True)
class IncomingPost:
    row: int
    text: str
    kind: str = "post"
    source_id: str | None = None
    author: str | None = None
    time: int | None = None  # seconds since 1970, UTC
    position: float | None = None
    community: str | None = None
    labels: dict[str, np.ndarray] = field(default_factory=dict)  # answers, by the name of the run that they join
    own_rating: Rating | None = None  # the labels that its format defines
    changes: tuple[float, float] | None = None  # and its switch and escalation: 1, 0 or NaN
    fields: dict[str, str] = field(default_factory=dict)  # its table's other columns
    alias: str | None = None  # what a roster may call its author, such as a handle


class Privacy(IntEnum):
    """What a column could reveal, and so what an export must be asked for to hold it."""

    PLAIN, IDENTIFYING, TEXT = range(3)


@dataclass(frozen=True)
class Turn:
    name: str
    parent: str | None
    speaker: int  # 0 is the subject, and others are numbered within the thread
    text: str
    post: IncomingPost | None = None  # if it is the subject's
    author: str | None = None  # of another's, which is stored only as a hash


@dataclass(frozen=True)
class Thread:
    """A conversation that a subject took part in. Others' turns are context, and never posts."""

    row: int
    subject: str
    name: str
    round: int
    turns: list[Turn]


@dataclass(frozen=True)
class Truth:
    subject: str
    positive: bool


@dataclass(frozen=True)
class PostSequence:
    """The posts round a change, as CLPsych names them."""

    timeline: str
    name: str
    change: str
    posts: tuple[str, ...]
    summary: str  # the annotators', if they gave one


@dataclass(frozen=True, slots=True)
class RowProblem:
    row: int
    cause: str
    skipped: bool = True  # otherwise the post came in, without the part at fault
    last_row: int | None = None  # of several running
    file: str = ""  # where an import has several

    @property
    def place(self) -> str:
        rows = f"rows {self.row} to {self.last_row}" if self.last_row else f"row {self.row}"
        return f"{self.file}, {rows}" if self.file else rows


type Item = IncomingPost | RowProblem | PostSequence | Thread | Truth


def post_name(post_id: int) -> str:
    return f"post-{post_id}"


def moment(time: float) -> datetime:
    return _EPOCH + timedelta(seconds=float(time))


def iso_day(time: float) -> str:
    return "" if np.isnan(time) else moment(time).date().isoformat()


def iso_time(time: float) -> str:
    return "" if np.isnan(time) else moment(time).isoformat().replace("+00:00", "Z")
