"""How one file is read into a project: as which format, through which filter, into which dataset and runs."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.participants import Account
from deprisk_desktop.domain.posts import (
    MAX_POST_CHARACTERS,
    PLACEHOLDERS,
    IncomingPost,
    Item,
    RowProblem,
    Thread,
    Truth,
)
from deprisk_desktop.domain.ratings import Run
from deprisk_desktop.domain.results import DAY_SECONDS, midnight
from deprisk_desktop.domain.schemes import Scheme
from deprisk_desktop.importers.columns import find_column
from deprisk_desktop.importers.files import InFile, printable
from deprisk_desktop.importers.layout import Layout
from deprisk_desktop.importers.tables import EACH_QUESTION, PostTable, TableOptions
from deprisk_desktop.store import imports as stored_imports
from deprisk_desktop.store import runs as stored_runs
from deprisk_desktop.store.intake import overlap
from deprisk_desktop.store.participants import account_of
from deprisk_desktop.store.project import Project
from deprisk_desktop.study.runs import list_runs, unused_name
from deprisk_desktop.study.schemes import find_scheme

ERASED = "its author has been erased from this project"
OWN_LABELS_RUN = "gold"
IMPORTED = {"rater": "imported"}
FOLDER, FILE = "{folder}", "{file}"  # as a person's name
COMPARED_ROWS = 20_000
HASHED_BYTES = 1 << 28
_PROFILE = re.compile(r"(/?r/)?/?u[_/]\S+")  # Reddit names such a community after its owner


@dataclass(frozen=True)
class ImportOptions(TableOptions):
    dataset: str | None = None
    labels: Mapping[str, str] | None = None  # scheme by column; None takes a column that is called emotions
    communities: tuple[str, ...] = ()  # only these
    first_day: date | None = None
    last_day: date | None = None
    roster_only: bool = False
    person: str | None = None  # whose posts they are, where a file names no authors


class Sieve:
    """Says why a post is not to be kept."""

    def __init__(
        self, options: ImportOptions, roster: dict[str, Account], erased: Callable[[str | None], bool]
    ) -> None:
        self.erased = erased
        if options.roster_only and not roster:
            raise DepRiskError("This project has no roster to keep to. Import one first (`deprisk roster`).")
        if options.first_day and options.last_day and options.first_day > options.last_day:
            raise DepRiskError("The first day is after the last. Change one of them.")
        self._roster, self._communities = (
            roster if options.roster_only else None,
            set(map(_community, options.communities)),
        )
        self._dated = bool(options.first_day or options.last_day)
        self._times = midnight(options.first_day or date.min), midnight(options.last_day or date.max) + DAY_SECONDS

    def of_community(self, name: str | None) -> str | None:
        return (
            "not in the chosen communities"
            if self._communities and _community(name or "") not in self._communities
            else None
        )

    def of_author(self, author: str | None, alias: str | None, times: list[int | None]) -> str | None:
        if self.erased(author) or self.erased(alias):
            return ERASED
        if self._roster is None:
            return None
        account = account_of(self._roster, author, alias)
        return next(filter(None, map(account.refusal, times)), None) if account else "its author is not on the roster"

    def __call__(self, post: IncomingPost) -> str | None:
        if self._dated and (post.time is None or not self._times[0] <= post.time < self._times[1]):
            return (
                "undated, so it cannot be placed within the chosen dates"
                if post.time is None
                else "outside the chosen dates"
            )
        if len(post.text) > MAX_POST_CHARACTERS:
            return f"longer than {MAX_POST_CHARACTERS:,} characters"
        return self.of_community(post.community) or self.of_author(post.author, post.alias, [post.time])


class Reading:
    def __init__(
        self, project: Project, file: InFile, layout: Layout | None, options: ImportOptions, sieve: Sieve
    ) -> None:
        self.file, self._project, self._options, self._sieve = file, project, options, sieve
        self._layout = None if layout and options.labels and not layout.alone else layout
        self.table = None if self._layout else PostTable(file, options)
        self.labels = self._label_columns(self.table) if self.table else {}
        self._sha256 = ""
        if self._layout:
            self._layout.source.excludes = sieve.of_community
        elif file.size <= HASHED_BYTES:
            with file.raw() as raw:
                self._sha256 = hashlib.file_digest(raw, "sha256").hexdigest()  # type: ignore[call-overload]

    @property
    def record(self) -> dict[str, Any]:
        columns = asdict(self.table.columns) if self.table else {}
        return {
            "file": printable(self.file.path.resolve()),
            "member": self.file.name,
            "sha256": self._sha256,
            "columns": columns,
        }

    def describe(self) -> str:
        if not (table := self.table):
            return f"Format: {self._layout and self._layout.title}"
        roles = [f"{role} = {table.shown(name)}" for role, name in asdict(table.columns).items() if name]
        kept = ", ".join(map(table.shown, table.kept(self.labels)))
        return f"Columns: {', '.join(roles)}" + f"; also kept: {kept}" * bool(kept)

    def items(self, dataset: str) -> Iterator[Item]:
        """Those that pass the filter, and a problem for each that does not."""
        layout, person = self._layout, self._options.person
        person = person and person.replace(FOLDER, self.file.home).replace(FILE, self.file.plain_name.stem)
        own = bool(layout and layout.one_person)
        owner = person or dataset if own else None if self.table and self.table.columns.author else person
        for item in layout.items() if layout else self.table.posts(self.labels) if self.table else ():
            if isinstance(item, IncomingPost):
                if owner and (not item.author or (own and person)):
                    item.author = owner
                if own and not item.alias:
                    item.alias = dataset
                cause = self._sieve(item)
                if item.community and _PROFILE.fullmatch(item.community):
                    item.community = "user profiles"
                yield RowProblem(item.row, cause) if cause else item
            elif isinstance(item, Thread):
                causes = [self._sieve(turn.post) for turn in item.turns if turn.post] or [
                    self._sieve.of_author(item.subject, None, [])
                ]
                if any(causes):
                    yield RowProblem(item.row, next(filter(None, causes)))
                else:
                    turns = (
                        replace(t, text="[erased]", author=None) if self._sieve.erased(t.author) else t
                        for t in item.turns
                    )
                    yield replace(item, turns=list(turns))
            elif isinstance(item, RowProblem) or not self._sieve.erased(
                item.subject if isinstance(item, Truth) else item.timeline
            ):
                yield item

    def posts(self, dataset: str, rows: int) -> Iterator[IncomingPost]:
        for item in islice(self.items(dataset), rows):
            if isinstance(item, Thread):
                yield from filter(None, (turn.post for turn in item.turns))
            elif isinstance(item, IncomingPost):
                yield item

    def dataset(self, db: Any, batch: int) -> str:
        earlier = stored_imports.imports_of_file(db, self._sha256) if self._sha256 else {}
        shared = self._layout.dataset if self._layout else ""
        name = self._options.dataset or shared or next(iter(earlier), None) or self._own_name(db, batch)
        if earlier.get(name, self.record["columns"]) != self.record["columns"]:
            raise self.file.unreadable(
                "it was imported before with other columns, and its posts would count twice",
                "To correct the columns, undo that import first, or give another dataset name (--dataset)",
            )
        return name

    def run_for(self, db: Any, name: str | None) -> Run:
        """For a column of labels or, with None, for the format's own."""
        if name is None:
            scheme, recipe = (
                find_scheme(self._layout.scheme if self._layout else ""),
                IMPORTED | {"changes": "annotated"},
            )
            name = self._gold_name(scheme, recipe)
        else:
            scheme, recipe = self.labels[name][1], IMPORTED
        for run in stored_runs.all_runs(db):
            if run.name == name:
                if run.by_model or run.scheme != scheme:
                    raise DepRiskError(f'The run "{name}" holds other ratings. Rename that column and import it again.')
                return run
        return stored_runs.add_run(db, name, scheme, recipe)

    def _own_name(self, db: Any, batch: int) -> str:
        """Its own or its whole's, unless that would mix it with an unrelated namesake."""
        file, layout, taken = self.file, self._layout, set[str]()
        in_parts, own = bool(layout and layout.in_parts), bool(layout and layout.one_person)
        plain = (
            file.name.replace(Path(file.path.name).suffix, "", 1) if file.name.endswith(")") else file.plain_name.stem
        )
        home = (
            file.home
            if file.home.lower() != "data"
            else (file.path.stem if file.path.suffix == ".zip" else file.path.absolute().parent.parent.name)
        )
        here = file.path.resolve()
        while earlier := stored_imports.files_of_dataset(
            db, name := unused_name(printable(home if in_parts else plain) or "posts", taken)
        ):
            beside = [(Path(path), member, number) for path, member, number in earlier]
            if in_parts:
                together = [
                    each
                    for each in beside
                    if here == each[0] or (here.name == file.name and here.parent == each[0].parent)
                ]
                # Another person's export may have been saved over the last one.
                if together and not (own and any(member == file.name for _, member, _ in together)):
                    break
            elif any(path == here and (number != batch or member != file.name) for path, member, number in beside):
                break
            posts = (p for p in self.posts(name, COMPARED_ROWS) if p.text and p.text not in PLACEHOLDERS)
            same, clashing = overlap(db, name, posts)
            if same and same >= clashing:  # another export of the same posts
                break
            taken.add(name)
        return name

    def _label_columns(self, table: PostTable) -> dict[str, tuple[str, Scheme]]:
        """The column and scheme for each run that the file fills."""
        if self._options.labels is not None:
            filled = {}
            for column, name in self._options.labels.items():
                scheme = find_scheme(name, self._project)
                if column.startswith(EACH_QUESTION) and column not in table.names:
                    run = column.removeprefix(EACH_QUESTION) or self._gold_name(scheme, IMPORTED)
                    filled[run] = table.label_column(EACH_QUESTION, scheme), scheme
                else:
                    filled[column] = table.label_column(column, scheme), scheme
            return filled
        # Only the emotions: a column called "risk" or "depression" is as likely to be about the person.
        scheme = find_scheme()
        if (own := find_column(scheme.name, table.names)) and table.holds_labels(own, scheme):
            return {self._gold_name(scheme, IMPORTED): (own, scheme)}
        return {}

    def _gold_name(self, scheme: Scheme, recipe: dict[str, str]) -> str:
        """The first codebook's labels are the run "gold", and another's go beside it."""
        runs = list_runs(self._project)
        taken = any(run.name == OWN_LABELS_RUN and (run.scheme, run.recipe) != (scheme, recipe) for run in runs)
        return f"{OWN_LABELS_RUN}-{scheme.name}" if taken else OWN_LABELS_RUN


def _community(name: str) -> str:
    return name.strip().casefold().removeprefix("/").removeprefix("r/")
