"""The days that a text speaks of: "8 May 2023", "in May", "yesterday", "two weeks ago".

Words are read in English; dates in digits, and those written with 年月日, in any language.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from dateutil.parser import parserinfo
from dateutil.relativedelta import relativedelta, weekday

Period = tuple[date, date]
"""The first day and the last."""

_CALENDAR = parserinfo()
_MONTHS = "|".join(name for names in _CALENDAR.MONTHS for name in reversed(names))
_WEEKDAYS = "|".join(names[-1] for names in _CALENDAR.WEEKDAYS)
_COUNTS = {word: n for n, word in enumerate("one two three four five six seven eight nine ten".split(), 1)}  # noqa: SIM905
_COUNTS |= {"a": 1, "an": 1, "couple": 2, "few": 3, "several": 4}
_COUNT = rf"\d{{1,3}}|{'|'.join(_COUNTS)}"
_DAYS_AWAY = {"yesterday": -1, "last night": -1, "today": 0, "tonight": 0, "this morning": 0, "tomorrow": 1}
_YEAR = r"(?:19|20)\d\d"

_MENTION = re.compile(
    rf"""
      (?<!\d)(?P<y>{_YEAR})\s?[-/.年년]\s?(?P<m>\d\d?)(?:\s?[-/.月월]\s?(?P<d>\d\d?)?)?(?!\d)
    | \b(?:
        (?P<one>\d\d?)[./](?P<other>\d\d?)[./](?P<of>{_YEAR})
      | (?:(?P<day_before>\d\d?)(?:st|nd|rd|th)?\.?\s+(?:of\s+)?
          | (?P<within>in|of|during|since|last|early|late|mid)[\s-]+)?
        (?P<month>{_MONTHS})\b\.?
        (?:\s+(?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,?\s*(?P<month_year>{_YEAR}))?
      | (?P<near>{"|".join(_DAYS_AWAY).replace(" ", "[ ]")})
      | (?P<count>{_COUNT})\s+(?:of\s+)?(?P<unit>day|week|month|year)s?\s+(?:ago|back)
      | (?:past|last)\s+(?P<span>{_COUNT})\s+(?:of\s+)?(?P<span_unit>day|week|month|year)s?
      | (?P<side>last|past|this|next)\s+(?P<period>weekend|week|month|year|{_WEEKDAYS})
      | (?P<year>{_YEAR})
    )(?![a-z0-9])
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# Most texts name no time, and this is many times quicker than finding that out with the whole pattern.
_HINT = re.compile(rf"\d|day|night|morning|morrow|week|month|year|\b(?:{_MONTHS.lower()})\b")


def periods(text: str, today: date) -> list[Period]:
    found: list[Period] = []
    if _HINT.search(text.lower()):
        for mention in _MENTION.finditer(text):
            with suppress(ValueError, OverflowError):  # "31 February" and "2024-77" are not dates
                found += _read({k: v.lower() for k, v in mention.groupdict().items() if v}, today)
    return found


def _read(part: dict[str, str], today: date) -> Iterator[Period]:
    if "y" in part:
        yield _named(int(part["y"]), int(part["m"]), part.get("d"))
    elif "of" in part:  # day first or month first: either may be meant
        readings = ((part["one"], part["other"]), (part["other"], part["one"]))
        yield from (_named(int(part["of"]), int(month), day) for day, month in readings if int(month) <= 12)
    elif "month" in part and len(part) > 1:  # alone, "may" and "March" are other words
        month, day = _CALENDAR.month(part["month"]) or 1, part.get("day_before") or part.get("day_after")
        year = part.get("month_year") or today.year - (month > today.month + 1)
        yield _named(int(year), month, day)
    elif "near" in part:
        yield _whole("day", today + relativedelta(days=_DAYS_AWAY[part["near"]]))
    elif "count" in part:
        yield _whole(part["unit"], today - _length(part["unit"], part["count"]))
    elif "span" in part:
        yield today - _length(part["span_unit"], part["span"]), today
    elif "side" in part:
        yield _beside(part["period"], {"this": 0, "next": 1}.get(part["side"], -1), today)
    elif "year" in part:
        yield _whole("year", date(int(part["year"]), 1, 1))


def _named(year: int, month: int, day: str | None) -> Period:
    return _whole("day" if day else "month", date(year, month, int(day or 1)))


def _beside(period: str, side: int, today: date) -> Period:
    if period in ("week", "month", "year"):
        return _whole(period, today + _length(period, "1") * side)
    # Last weekend ends on the Sunday before today, and this or next weekend on one to come.
    wanted = 6 if period == "weekend" else _CALENDAR.weekday(period) or 0
    day = today + relativedelta(days=side, weekday=weekday(wanted, side or 1))
    return day - relativedelta(days=period == "weekend"), day


def _length(unit: str, count: str) -> relativedelta:
    one = {"day": (0, 1), "week": (0, 7), "month": (1, 0), "year": (12, 0)}[unit]
    return relativedelta(months=one[0], days=one[1]) * (_COUNTS.get(count) or int(count))


def _whole(unit: str, day: date) -> Period:
    """The day, week, month or year that holds this day."""
    first = {"day": day, "week": day - relativedelta(days=day.weekday()), "month": day.replace(day=1)}.get(
        unit, date(day.year, 1, 1)
    )
    return first, first + _length(unit, "1") - relativedelta(days=1)
