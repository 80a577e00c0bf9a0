"""Dates as people write them. A whole column has one order of day and month, and no part is ever made up."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Literal

from dateutil import parser

DateOrder = Literal["day-first", "month-first", "year-first"]
ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first", "year-first")

_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:[eE]\+?\d{1,2})?")
_GROUPED = re.compile(r"\d{1,3}(?:[, ]\d{3})+(?:\.\d+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d{2})(?!\d)")
_USUAL_DATE = re.compile(r"(\d{4})[/-](\d\d)[/-](\d\d)( \d\d:\d\d:\d\d)?(?: UTC)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_UNLIKE_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"BST": 1, "CET": 1, "CEST": 2}
UNREADABLE = "its date could not be read, so it has none"
EARLIEST, LATEST = datetime(1971, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)


def has_day_and_month(text: str) -> bool:
    """Whether this is spelled like 03/04/2024, so that its meaning rests on the order."""
    return bool(
        (match := _DAY_AND_MONTH.search(text)) and (int(match[1]) != int(match[2]) or _may_start_with_year(match))
    )


def settle_order(texts: Iterable[str]) -> DateOrder | None:
    """The order that the first telling date shows, such as 25/04/2024; None if no date tells."""
    for text in texts:
        if (match := _DAY_AND_MONTH.search(text)) and not _may_start_with_year(match):
            if int(match[2]) <= 12 < int(match[1]):
                return "day-first"
            if int(match[1]) <= 12 < int(match[2]):
                return "month-first"
    return None


def _may_start_with_year(match: re.Match[str]) -> bool:
    return bool(re.fullmatch(r"\d\d-(0\d|1[0-2])-\d\d", match[0]))


def with_time(date: str, time: str) -> str:
    """Join a time of day that has a column of its own."""
    return f"{date} {time}" if re.match(r"\d\d?:\d\d", time) and ":" not in date and not date.isdecimal() else date


def parse_time(text: str, order: DateOrder | None) -> int | None:
    """Seconds since 1970, or None if this is no whole date. A time with no zone is taken as UTC."""
    try:
        moment = _parse(text, order)
        moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
        return int(moment.timestamp()) if EARLIEST <= moment < LATEST else None
    except ValueError, ArithmeticError, OSError:
        return None


def _parse(text: str, order: DateOrder | None) -> datetime:
    if _GROUPED.fullmatch(text):
        text = re.sub("[, ]", "", text)
    if _NUMBER.fullmatch(text):
        return _from_number(text)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _from_words(text, order)


def _from_number(text: str) -> datetime:
    number = float(text)
    if 1e7 <= number < 1e8:
        return datetime.strptime(f"{number:.0f}", "%Y%m%d")
    if 1.97e13 <= number < 2.1e13:
        return datetime.strptime(text, "%Y%m%d%H%M%S")
    if number < 1e5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if re.fullmatch(r"\d(\.\d{1,6})?[eE].*", text):
        raise ValueError("a spreadsheet rounded this to hours or days")
    for _ in ("milliseconds", "microseconds", "nanoseconds"):
        number = number / 1000 if number >= 1e11 else number
    return datetime.fromtimestamp(number, UTC)


def _from_words(text: str, order: DateOrder | None) -> datetime:
    if usual := _USUAL_DATE.fullmatch(text):  # dateutil takes a hundred times as long
        return datetime.fromisoformat("-".join(usual.groups()[:3]) + (usual[4] or ""))
    if len(text) > 80:
        raise ValueError("too long for a date")
    if match := _DAY_AND_MONTH.search(text):
        # dateutil would swap day and month in any row where the order does not fit.
        year = "%Y" if len(match[3]) == 4 else "%y"
        layout = {"day-first": f"%d %m {year}", "year-first": "%y %m %d"}.get(order or "", f"%m %d {year}")
        date = datetime.strptime(" ".join(match.groups()), layout).date()
        text = text.replace(match[0], date.isoformat())
    # dateutil reads GMT+2 as two hours west, and fills whatever is missing from a default.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", " ", text)
    first, second = (parser.parse(text, default=default, tzinfos=_zone) for default in _UNLIKE_DEFAULTS)
    if first != second:
        raise ValueError("a part is missing")
    return first


def _zone(name: str | None, offset: int | None) -> int:
    if offset is None and name and name not in _ZONE_HOURS:
        raise ValueError("unknown time zone")
    return 3600 * _ZONE_HOURS.get(name or "", 0) if offset is None else offset
