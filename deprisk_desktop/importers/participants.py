"""Read a roster, and a long or wide table of questionnaire scores."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from deprisk_desktop.domain.participants import Account, Assessment, account_key, instrument_facts
from deprisk_desktop.domain.posts import Privacy, RowProblem
from deprisk_desktop.domain.results import DAY_SECONDS
from deprisk_desktop.importers import dates
from deprisk_desktop.importers.cells import as_field, as_name, as_number, as_text
from deprisk_desktop.importers.columns import fold
from deprisk_desktop.importers.files import files_under
from deprisk_desktop.importers.other_columns import kept_columns, privacy_of
from deprisk_desktop.importers.source import Record, Source
from deprisk_desktop.importers.tables import open_table

STUDY_IDS = "studyid participantid participant pid subjectid subject recordid studycode code personid person id".split()  # noqa: SIM905
ACCOUNTS = "account accounts author username user userid handle screenname".split()  # noqa: SIM905
INSTRUMENT_NAMES, SCORE_NAMES = ("instrument", "questionnaire", "measure", "scale", "test"), ("score", "total", "value")
_ACCOUNT = re.compile(
    r"(.*(account|handle|username|screenname)|author|user|reddit|twitter|mastodon|bluesky|export|x$)(?!.*(age|date))"
)
_FIRST = re.compile(r"(consent(ed)?|enrol+ed)(start|from|begin|date|on)?(date)?|(start|from|first|begin)(date|day)?")
_LAST = re.compile(r"consent(end|to|until|withdrawn)\w*|(end|to|until|last|withdrawn|withdrawal)(date|day|on)?")
_DATE = re.compile(r"date|timestamp|completed|^time$|^when$|^day$")
_NO_SCORE = re.compile(r"^(age|wave|visit|week|timepoint|session|column\d+|unnamed\d+)$|id$")
_DAY_IN_NAME = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}")


class _Table:
    """Small enough to hold."""

    def __init__(self, path: Path, order: dates.DateOrder | None) -> None:
        self.source, self._order = Source.of(files_under(path)[0]), order
        table = open_table(self.source, [*STUDY_IDS, *ACCOUNTS, *INSTRUMENT_NAMES, *SCORE_NAMES, "phq9"])
        rows = list(table.records())
        self.names, self.records = table.columns, [row for row in rows if isinstance(row, Record)]
        self.problems = [row for row in rows if isinstance(row, RowProblem)]
        if not self.records:
            raise self.source.unreadable("it has no rows", "Check that it is the right file")

    def named(self, names: list[str] | tuple[str, ...]) -> str | None:
        return next((column for name in names for column in self.names if fold(column) == name), None)

    def values(self, column: str) -> list[str]:
        return [text for record in self.records if (text := as_name(record.cells.get(column)))]

    def time(self, text: str, row: int) -> int | None:
        """One order of day and month holds for the whole table."""
        if self._order is None and dates.has_day_and_month(text):
            self._order = dates.settle_order(
                [*self.names, *(cell for name in self.names for cell in self.values(name))]
            )
            if self._order is None:
                raise self.source.ambiguous_dates(row)
        return dates.parse_time(text, self._order)


def read_roster(path: Path, order: dates.DateOrder | None = None) -> list[Account]:
    """A fault in any row refuses it all: it decides whose posts are kept."""
    table = _Table(path, order)
    key, refuse = table.named(STUDY_IDS), table.source.unreadable
    limits = [next((name for name in table.names if each.fullmatch(fold(name))), "") for each in (_FIRST, _LAST)]
    holders = [name for name in table.names if name not in (key, *limits) and _ACCOUNT.match(fold(name))]
    if not key or not holders:
        raise refuse("it lacks a column of study ids or of accounts", 'Head them "study_id" and "account"')
    if unknown := [name for name in table.names if "consent" in fold(name) and name not in limits]:
        raise refuse(f'the column "{unknown[0]}" is not understood', 'Head the dates "consent_from" and "consent_to"')
    for problem in (problem for problem in table.problems if problem.row > table.records[0].row):
        raise refuse(f"row {problem.row} has {problem.cause}", "Mend that row")
    others = kept_columns(table.names, {key, *limits, *holders}, [record.cells for record in table.records])
    others = [
        name
        for name in others
        if not any(privacy_of(name, value, None) != Privacy.PLAIN for value in table.values(name))
    ]
    accounts: dict[str, Account] = {}
    by_id: dict[str, Account] = {}  # a table of posts may name its authors by their study ids
    for row, cells in table.records:
        if not (study_id := as_name(cells.get(key))):
            raise refuse(f"row {row} has no study id", "Give it one, or delete the row")
        written = [as_name(cells.get(name)) for name in limits]
        first, last = times = [table.time(text, row) if text else None for text in written]
        if any(text and time is None for text, time in zip(written, times, strict=True)) or (
            first and last and first > last
        ):
            raise refuse(
                f"the consent dates in row {row} cannot be read, or end before they start", "Write them like 2024-03-31"
            )
        last = last + DAY_SECONDS - 1 if last and not last % DAY_SECONDS else last
        attributes = {name: value for name in others if (value := as_field(cells.get(name)))}
        own = {
            account_key(part) for name in holders for part in re.split(r"[;,|\n]", as_name(cells.get(name)) or "")
        } - {""}
        for name in sorted(own):
            known = accounts.setdefault(name, new := Account(name, study_id, first, last, attributes))
            if known != new:
                raise refuse(f"row {row} gives an account that an earlier row has too", "Give each account one row")
        by_id.setdefault(account_key(study_id), Account(account_key(study_id), study_id, first, last, attributes))
    return list((by_id | accounts).values())


def read_assessments(
    path: Path, order: dates.DateOrder | None = None
) -> Iterator[tuple[int, str, Assessment] | RowProblem]:
    """Each with its row, and whom the table says it is of."""
    table = _Table(path, order)
    if not (key := table.named([*STUDY_IDS[:-1], *ACCOUNTS, STUDY_IDS[-1]])):
        raise table.source.unreadable("no column says whose scores they are", 'Head it "study_id" or "author"')
    instrument_column, columns = table.named(INSTRUMENT_NAMES), _score_columns(table, key)
    yield from table.problems
    for row, cells in table.records:
        who, filled = as_name(cells.get(key)), [column for column in columns if as_name(cells.get(column[0]))]
        if not (who and filled):
            yield RowProblem(row, "has no score" if who else "names nobody")
        for column, name, date in filled if who else ():
            name = (as_name(cells.get(instrument_column)) if instrument_column else None) or name
            score, day = (
                _score(cells[column]),
                as_name(cells.get(date)) if date in table.names and date != column else date,
            )
            facts, time = instrument_facts(name), table.time(day, row) if day else None
            if score is None or (facts and not 0 <= score <= facts[0]):
                yield RowProblem(row, "a score is no number, or is beyond its questionnaire's range")
            elif time is None:
                yield RowProblem(row, "a score has no readable date")
            else:
                yield row, who or "", Assessment(time, name, score)


def _score(value: Any) -> float | None:
    return as_number(as_text(value).replace(",", "."))


def _score_columns(table: _Table, key: str) -> list[tuple[str, str, str]]:
    """Each with its questionnaire, and its column of dates or its own date."""
    dated = [
        name for name in table.names if _DATE.search(fold(name)) and not re.search("birth|dob|consent", fold(name))
    ]
    scores = [
        name
        for name in table.names
        if name not in (key, *dated) and not _NO_SCORE.search(fold(name))
        and 2 * sum(_score(value) is not None for value in table.values(name)) > len(table.values(name))
    ]  # fmt: skip
    if table.named(INSTRUMENT_NAMES) and (only := table.named(SCORE_NAMES)):
        scores = [only]
    found = []
    for name in scores:
        if day := _DAY_IN_NAME.search(name):
            found.append((name, name.replace(day[0], "").strip(" _-()") or "score", day[0]))
        elif len(dated) == 1:
            found.append((name, name, dated[0]))
        else:  # phq9_week4 goes with week4_date
            waves = {date: [w for w in _parts(date) if not _DATE.fullmatch(w)] for date in dated}
            fitting = [date for date, wave in waves.items() if wave and set(wave) <= set(_parts(name))]
            for date in sorted(fitting, key=lambda date: -len(waves[date]))[:1]:
                rest = [part for part in _parts(name) if part not in waves[date]] or waves[date][:1]
                found.append((name, "_".join(rest), date))
    if not found:
        raise table.source.unreadable(
            "no column of scores has a date",
            'Give each row a "date", or pair the columns like "phq9_t1" and "date_t1"',
        )
    return found


def _parts(name: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:-\d+)?", re.sub(r"(?i)(date)(?=\d)", r"\1_", name).lower())
