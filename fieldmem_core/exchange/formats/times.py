"""Dates as people and programs write them. Nothing is guessed: an ambiguous or partial date is refused."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from dateutil import parser

from fieldmem_core.errors import InputError

DateOrder = Literal["dmy", "mdy"]

# 04/03/2025 or 4.3.25, where either the day or the month may come first.
_YEAR_LAST = re.compile(
    r"(?<![\d:./-])(?P<first>\d\d?)(?P<separator>[./-]| ) ?(?P<second>\d\d?)(?P=separator) ?"
    r"(?P<year>\d{4}|\d\d)(?![\d:])"
)
_YEAR_FIRST = re.compile(r"\d{4}[./-] ?(?P<month>\d\d?)[./-] ?\d")
_EPOCH = re.compile(r"(\d{9,10}|\d{13})([.,]\d+)?")  # seconds or milliseconds since 1970
_ISO = re.compile(r"\d{4}-?(\d\d-?\d\d|W\d\d(-?\d)?)(\D.*)?")
# dateutil reads GMT+1 as POSIX does, as an hour behind. JavaScript adds the zone's name in brackets.
_ZONE_NAME = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|(?<=[+-]\d{4}) \(.*\)$")

_MILLISECONDS_FROM = 1e11  # a larger number is milliseconds, since as seconds it is after the year 5138
_MAX_CHARACTERS = 100  # no date is longer
_SECONDS_IN_A_DAY = 86_400

# dateutil fills in what a date lacks from a default. Two defaults with nothing in common show whether it did.
_ONE_DEFAULT = datetime(2000, 1, 1)
_OTHER_DEFAULT = datetime(2004, 3, 2)


class Order(NamedTuple):
    """Whether a file's dates put the day or the month first."""

    name: DateOrder
    reason: str
    """What settled it, for the message about a date that does not fit."""


def settle(values: Iterable[tuple[int, object]]) -> Order | None:
    """The order of day and month in the first date that can be read in one way only.

    `values` are a file's dates as they are written, each after the number of its line.
    """
    for line, value in values:
        if not isinstance(value, str):
            continue
        if found := _YEAR_LAST.search(value[:_MAX_CHARACTERS]):
            first = int(found["first"])
            second = int(found["second"])
            if first > 12 and second <= 12:
                return Order("dmy", f"{value!r} in line {line}")
            if second > 12 and first <= 12:
                return Order("mdy", f"{value!r} in line {line}")
    return None


def read(value: object, order: Order | None) -> object:
    """The value as a datetime, or as seconds since 1970.

    What is neither text nor a number is returned as it is, for the checks of `add` to report.
    """
    if isinstance(value, str):
        if not _EPOCH.fullmatch(value.strip()):
            return _parse(value.strip(), order)
        value = float(value.replace(",", "."))
    if isinstance(value, int | float) and _MILLISECONDS_FROM <= abs(value) < 1000 * _MILLISECONDS_FROM:
        return value / 1000
    return value


def _parse(text: str, order: Order | None) -> datetime:
    if len(text) > _MAX_CHARACTERS:
        raise _unreadable(text)
    normalised = _for_dateutil(text, order)
    # Nearly every date is ISO 8601, which the standard library reads far more quickly.
    if moment := _parse_iso(text.upper()):
        return moment
    try:
        moment = parser.parse(normalised, default=_ONE_DEFAULT, tzinfos=_zone_offset)
        with_other_default = parser.parse(normalised, default=_OTHER_DEFAULT, tzinfos=_zone_offset)
    except InputError as error:  # from `_zone_offset`, whose messages lack their subject
        raise InputError(f"{text!r} {error}") from None
    except (ValueError, ArithmeticError) as error:
        raise _unreadable(text) from error
    if moment != with_other_default:
        raise _unreadable(text)
    return moment


def _for_dateutil(text: str, order: Order | None) -> str:
    """The date in a form that dateutil cannot misread: the month before the day, and a bare offset."""
    normalised = _ZONE_NAME.sub("", " ".join(text.upper().split()))
    if found := _YEAR_LAST.search(normalised):
        month, day = _month_and_day(int(found["first"]), int(found["second"]), text, order)
        return normalised.replace(found[0], f"{month}/{day}/{found['year']}")
    found = _YEAR_FIRST.match(normalised)
    if found and int(found["month"]) > 12:  # dateutil would swap the month and the day
        raise _unreadable(text)
    return normalised


def _parse_iso(text: str) -> datetime | None:
    if not _ISO.fullmatch(text):
        return None
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None  # such as a time with AM or PM


def _zone_offset(name: str | None, seconds: int | None) -> int | None:
    """dateutil's `tzinfos` callback. It accepts an offset, and refuses a bare name such as IST."""
    if name and seconds is None:
        raise InputError(f"names the zone {name}, which may mean several. Write an offset such as +01:00.")
    if seconds and abs(seconds) >= _SECONDS_IN_A_DAY:
        raise InputError("has an offset of a day or more.")
    return seconds


def _month_and_day(first: int, second: int, text: str, order: Order | None) -> tuple[int, int]:
    """Tell which of a date's first two numbers is the month. `text` is the whole date, for messages."""
    if first == second or min(first, second) > 12:  # the order makes no difference
        return first, second
    if order is None:
        raise InputError(
            f"in {text!r} either the day or the month may come first. "
            "Settle it with --date-order dmy or --date-order mdy."
        )
    if order.name == "dmy":
        day = first
        month = second
    else:
        month = first
        day = second
    if month > 12:
        raise InputError(
            f"{text!r} does not fit the order {order.name}, which follows from {order.reason}. "
            "A file has one --date-order."
        )
    return month, day


def _unreadable(text: str) -> InputError:
    return InputError(f"{text[:_MAX_CHARACTERS]!r} is no whole date. Write it like 2025-03-04T09:30.")
