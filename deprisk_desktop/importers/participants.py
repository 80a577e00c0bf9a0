"""Read a roster, and a long or wide table of questionnaire scores."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from deprisk_desktop.domain.errors import NoPostsError
from deprisk_desktop.domain.participants import Account, Assessment, account_key, instrument_facts
from deprisk_desktop.domain.posts import Privacy, RowProblem
from deprisk_desktop.domain.results import DAY_SECONDS
from deprisk_desktop.importers import dates
from deprisk_desktop.importers.cells import as_field, as_name, as_number, as_text
from deprisk_desktop.importers.columns import fold
from deprisk_desktop.importers.delimited import ABOVE_THE_HEADER
from deprisk_desktop.importers.files import InFile, files_under
from deprisk_desktop.importers.other_columns import kept_columns, privacy_of
from deprisk_desktop.importers.source import Record, Source
from deprisk_desktop.importers.tables import open_table

STUDY_IDS = "studyid participantid participant pid subjectid subject recordid studycode code personid person id".split()  # noqa: SIM905
ACCOUNTS = "account accounts author username user userid handle screenname".split()  # noqa: SIM905
INSTRUMENT_NAMES, SCORE_NAMES = ("instrument", "questionnaire", "measure", "scale", "test"), ("score", "total", "value")
_ACCOUNT = re.compile(
    r"(.*(account|handle|username|screenname)|author|user|reddit|twitter|mastodon|bluesky|export|x$)"
    r"(?!ed$|.*(age|date|type|status|follow|karma))"
)
_FIRST = re.compile(
    r"(consent(ed)?|enrol+ed)(start|from|begin|date|on)?(date)?|(date)?(start|from|first|begin)(date|day)?"
)
_LAST = re.compile(
    r"consent(end|stop|to|until|withdrawn)\w*|(date)?(end|stop|to|until|last|(of)?withdr(awn|awal|ew))(date|day|on)?"
)
_DATE = re.compile(r"date|timestamp|completed|^time$|^when$|^day$")
_NO_SCORE = re.compile(
    r"^(age|sex|gender|arm|group|site|wave|visit|week|timepoint|session|column\d+|unnamed\d+)$|(id|complete)$"
)
_DAY_IN_NAME = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}")


class _Table:
    """Small enough to hold."""

    def __init__(self, file: InFile, order: dates.DateOrder | None) -> None:
        self.source, self._order = Source.of(file), order
        table = open_table(self.source, [*STUDY_IDS, *ACCOUNTS, *INSTRUMENT_NAMES, *SCORE_NAMES, "phq9"])
        rows = list(table.records())
        self.names, self.records = table.columns, [row for row in rows if isinstance(row, Record)]
        self.problems = [row for row in rows if isinstance(row, RowProblem)]
        if not self.records:
            raise self.source.no_posts("it has no rows", "Check that it is the right file")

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


def _tables(path: Path, order: dates.DateOrder | None) -> list[_Table]:
    """The sheets that say whom their rows are about, or else the first."""
    files, tables = files_under(path), []
    for file in files:
        with contextlib.suppress(NoPostsError):
            tables.append(_Table(file, order))
    return [table for table in tables if table.named([*STUDY_IDS, *ACCOUNTS])] or [_Table(files[0], order)]


def read_roster(path: Path, order: dates.DateOrder | None = None) -> list[Account]:
    """A fault in any row refuses it all: it decides whose posts are kept."""
    tables = _tables(path, order)
    table, *more = [each for each in tables if any(_ACCOUNT.match(fold(name)) for name in each.names)] or tables[:1]
    key, refuse = table.named(STUDY_IDS), table.source.unreadable
    if more:
        raise refuse(f"{more[0].source.file.name} lists accounts too", "Put the whole roster on one sheet")
    starts, ends = ([name for name in table.names if each.fullmatch(fold(name))] for each in (_FIRST, _LAST))
    limits = [*starts, *ends]
    holders = [name for name in table.names if name not in (key, *limits) and _ACCOUNT.match(fold(name))]
    if not key or not holders:
        raise refuse("it lacks a column of study ids or of accounts", 'Head them "study_id" and "account"')
    if unknown := [name for name in table.names if re.search("consent|withdr", fold(name)) and name not in limits]:
        raise refuse(f'the column "{unknown[0]}" is not understood', 'Head the dates "consent_from" and "consent_to"')
    for problem in (problem for problem in table.problems if problem.cause != ABOVE_THE_HEADER):
        raise refuse(f"row {problem.row} has {problem.cause}", "Mend that row")
    others = kept_columns(table.names, {key, *limits, *holders}, [record.cells for record in table.records])
    others = [
        name
        for name in others
        if not any(privacy_of(name, value, None) != Privacy.PLAIN for value in table.values(name))
        and not _personal(name, list(table.values(name)))
    ]
    accounts: dict[str, Account] = {}
    by_id: dict[str, Account] = {}  # a table of posts may name its authors by their study ids
    spans = {record.row: _consent(table, record, starts, ends) for record in table.records}
    usual = {as_name(cells.get(key)): spans[row] for row, cells in reversed(table.records) if any(spans[row])}
    for row, cells in table.records:
        if not (study_id := as_name(cells.get(key))):
            raise refuse(f"row {row} has no study id", "Give it one, or delete the row")
        first, last = spans[row] if any(spans[row]) else usual.get(study_id, (None, None))  # a further account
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


def _personal(name: str, values: list[str]) -> bool:
    """Remarks, or words of their own for nearly everyone, are no group, and could name someone."""
    words = {value for value in values if any(map(str.isalpha, value))}
    return bool(re.search("note|comment|remark|contact", fold(name))) or len(words) > max(4, 0.8 * len(values))


def _consent(table: _Table, record: Record, starts: list[str], ends: list[str]) -> tuple[int | None, int | None]:
    """The narrowest span, so that a withdrawal cuts consent short."""
    row, times = record.row, {}
    for name in (*starts, *ends):
        if (text := as_name(record.cells.get(name))) and text.lower() not in ("no", "false"):
            times[name] = table.time(text, row) or 0
    first = max((times[name] for name in starts if name in times), default=None)
    last = min((times[name] for name in ends if name in times), default=None)
    last = last + DAY_SECONDS - 1 if last and not last % DAY_SECONDS else last
    if not all(times.values()) or (first and last and first > last):
        raise table.source.unreadable(
            f"the consent dates in row {row} cannot be read, or end before they start", "Write them like 2024-03-31"
        )
    return first, last


def read_assessments(
    path: Path, order: dates.DateOrder | None = None
) -> Iterator[tuple[int, str, Assessment, bool] | RowProblem]:
    """Each with its row, and whom the table says it is of, and whether it names them by their account."""
    tables = _tables(path, order)
    scored = [table for table in tables if _score_columns(table, "")] or tables[:1]
    for table in scored:
        sheet = re.search(r" \((.+)\)$", table.source.file.name)
        yield from _assessments(table, sheet[1] if sheet and len(scored) > 1 else "")


def _assessments(table: _Table, sheet: str) -> Iterator[tuple[int, str, Assessment, bool] | RowProblem]:
    if not (key := table.named([*STUDY_IDS[:-1], *ACCOUNTS, STUDY_IDS[-1]])):
        raise table.source.unreadable("no column says whose scores they are", 'Head it "study_id" or "author"')
    instrument_column, columns = table.named(INSTRUMENT_NAMES), _score_columns(table, key)
    if not columns:
        raise table.source.unreadable(
            "no column of scores has a date",
            'Give each row a "date", or pair the columns like "phq9_t1" and "date_t1"',
        )
    yield from table.problems
    for row, cells in table.records:
        who, filled = as_name(cells.get(key)), [column for column in columns if as_name(cells.get(column[0]))]
        if not (who and filled):
            yield RowProblem(row, "has no score" if who else "names nobody")
        for column, name, date in filled if who else ():
            name = (as_name(cells.get(instrument_column)) if instrument_column else None) or (
                sheet if sheet and fold(name) in SCORE_NAMES else name
            )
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
                yield row, who or "", Assessment(time, name, score), fold(key) in ACCOUNTS


def _score(value: Any) -> float | None:
    return as_number(as_text(value).replace(",", "."))


def _score_columns(table: _Table, key: str) -> list[tuple[str, str, str]]:
    """Each with its questionnaire, and its column of dates or its own date."""
    dated = [
        name for name in table.names if _DATE.search(fold(name)) and not re.search("birth|dob|consent", fold(name))
    ]
    scores = [name for name in table.names if name not in (key, *dated) and _holds_scores(table, name)]
    if len(dated) > 1:  # a time of day, or when a survey was opened, is no second wave
        dated = [name for name in dated if fold(name) not in ("time", "startdate")] or dated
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
            if not fitting and any(map(instrument_facts, _parts(name))):
                found.append((name, name, ""))  # so that its scores are listed as undated
    return found if any(date for *_, date in found) else []


def _holds_scores(table: _Table, name: str) -> bool:
    values = table.values(name)
    numbers = sum(_score(value) is not None for value in values)
    known = any(map(instrument_facts, [name, *_parts(name)]))
    return not _NO_SCORE.search(fold(name)) and 2 * numbers > (0 if known else len(values))


def _parts(name: str) -> list[str]:
    return re.findall(r"[^\W_]+(?:-\d+)?", re.sub(r"(?i)(date)(?=\d)", r"\1_", name).lower())
