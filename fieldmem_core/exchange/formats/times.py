"""Dates as people and programs write them. Nothing is guessed."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from dateutil import parser

from fieldmem_core.errors import InputError

DateOrder = Literal["dmy", "mdy"]

_NUMERIC = re.compile(r"(?<![\d:./-])(\d\d?)([./-]| ) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_EPOCH = re.compile(r"(\d{9,10}|\d{13})([.,]\d+)?")
_ISO = re.compile(r"\d{4}-?(\d\d-?\d\d|W\d\d(-?\d)?)(\D.*)?")
_YEAR_FIRST = re.compile(r"\d{4}[./-] ?(\d\d?)[./-] ?\d")
# dateutil reads GMT+1 as POSIX does, as an hour behind. JavaScript adds the zone's name in brackets.
_ZONE_NAME = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|(?<=[+-]\d{4}) \(.*\)$")
_MILLISECONDS = 1e11  # as seconds, this is the year 5138
_LONGEST = 100


class Order(NamedTuple):
    name: DateOrder
    reason: str


def settle(values: Iterable[tuple[int, object]]) -> Order | None:
    """The order of day and month in the first date that can be read in one way only."""
    for line, value in values:
        if isinstance(value, str) and (found := _NUMERIC.search(value[:_LONGEST])):
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 < max(first, second):
                return Order("dmy" if first > 12 else "mdy", f"{value!r} in line {line}")
    return None


def read(value: object, order: Order | None) -> object:
    """A datetime or seconds since 1970. What is no text and no number is left for the checks to name."""
    if isinstance(value, str):
        if not _EPOCH.fullmatch(value.strip()):
            return _written(value.strip(), order)
        value = float(value.replace(",", "."))
    if isinstance(value, int | float) and _MILLISECONDS <= abs(value) < 1000 * _MILLISECONDS:
        return value / 1000
    return value


def _written(text: str, order: Order | None) -> datetime:
    unreadable = f"{text[:_LONGEST]!r} is no whole date. Write it like 2025-03-04T09:30."
    if len(text) > _LONGEST:
        raise InputError(unreadable)
    spelled = _ZONE_NAME.sub("", " ".join(text.upper().split()))
    if found := _NUMERIC.search(spelled):
        month, day = _month_and_day(int(found[1]), int(found[3]), text, order)
        spelled = spelled.replace(found[0], f"{month}/{day}/{found[4]}")
    elif (found := _YEAR_FIRST.match(spelled)) and int(found[1]) > 12:
        raise InputError(unreadable)
    # Nearly every date is ISO 8601, which the standard library reads far more quickly.
    iso = _iso(text.upper()) if _ISO.fullmatch(text.upper()) else None
    try:
        # dateutil fills in what is missing from a default, so two defaults show whether it did.
        one, other = (
            iso or parser.parse(spelled, default=default, tzinfos=_offset)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    except InputError as error:
        raise InputError(f"{text!r} {error}") from None
    except (ValueError, ArithmeticError) as error:
        raise InputError(unreadable) from error
    if one != other:
        raise InputError(unreadable)
    return one


def _iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None  # such as a time with AM or PM


def _offset(name: str | None, seconds: int | None) -> int | None:
    if name and seconds is None:
        raise InputError(f"names the zone {name}, which may mean several. Write an offset such as +01:00.")
    if seconds and abs(seconds) >= 86_400:
        raise InputError("has an offset of a day or more.")
    return seconds


def _month_and_day(first: int, second: int, text: str, order: Order | None) -> tuple[int, int]:
    if first == second or min(first, second) > 12:
        return first, second
    if order is None:
        raise InputError(
            f"in {text!r} either the day or the month may come first. "
            "Settle it with --date-order dmy or --date-order mdy."
        )
    month, day = (second, first) if order.name == "dmy" else (first, second)
    if month > 12:
        raise InputError(
            f"{text!r} does not fit the order {order.name}, which follows from {order.reason}. "
            "A file has one --date-order."
        )
    return month, day
