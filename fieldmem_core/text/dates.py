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

_CALENDAR = parserinfo()  # dateutil's English names of months and weekdays
_SUNDAY = 6  # as `date.weekday` counts

_NUMBER_WORDS = {
    "one": 1, "two": 2, "three": 3, "four": 4, "five": 5,
    "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10,
    "a": 1, "an": 1, "couple": 2, "few": 3, "several": 4,
}  # fmt: skip
_DAYS_AWAY = {"yesterday": -1, "last night": -1, "today": 0, "tonight": 0, "this morning": 0, "tomorrow": 1}
_DIRECTIONS = {"last": -1, "past": -1, "this": 0, "next": 1}
_UNIT_LENGTHS = {
    "day": relativedelta(days=1),
    "week": relativedelta(days=7),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}

# Parts of the pattern below.
_MONTHS = "|".join(name for names in _CALENDAR.MONTHS for name in reversed(names))  # "March" before "Mar"
_WEEKDAYS = "|".join(names[-1] for names in _CALENDAR.WEEKDAYS)  # in full only: "sat" and "sun" are words
_NEAR_DAYS = "|".join(_DAYS_AWAY).replace(" ", "[ ]")  # a verbose pattern ignores bare spaces
_COUNT = rf"\d{{1,3}}|{'|'.join(_NUMBER_WORDS)}"
_YEAR = r"(?:19|20)\d\d"

_MENTION = re.compile(
    rf"""
      # 2023-05-08, 2023/5, 2023年5月8日
      (?<!\d)(?P<iso_year>{_YEAR})\s?[-/.年년]\s?(?P<iso_month>\d\d?)
      (?:\s?[-/.月월]\s?(?P<iso_day>\d\d?)?)?(?!\d)
    | \b(?:
        # 8.5.2023, 5/8/2023
        (?P<first>\d\d?)[./](?P<second>\d\d?)[./](?P<final_year>{_YEAR})
        # 8th of May, in May, May 8, May 2023
      | (?:(?P<day_before>\d\d?)(?:st|nd|rd|th)?\.?\s+(?:of\s+)?
          | (?P<within>in|of|during|since|last|early|late|mid)[\s-]+)?
        (?P<month>{_MONTHS})\b\.?
        (?:\s+(?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,?\s*(?P<month_year>{_YEAR}))?
        # yesterday
      | (?P<near>{_NEAR_DAYS})
        # two weeks ago
      | (?P<count>{_COUNT})\s+(?:of\s+)?(?P<unit>day|week|month|year)s?\s+(?:ago|back)
        # the past three months
      | (?:past|last)\s+(?P<span>{_COUNT})\s+(?:of\s+)?(?P<span_unit>day|week|month|year)s?
        # last weekend, next Friday
      | (?P<direction>last|past|this|next)\s+(?P<period>weekend|week|month|year|{_WEEKDAYS})
        # 2023
      | (?P<year>{_YEAR})
    )(?![a-z0-9])
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# Most texts name no time, and this is many times quicker than finding that out with the whole pattern.
_HINT = re.compile(rf"\d|day|night|morning|morrow|week|month|year|\b(?:{_MONTHS.lower()})\b")


def periods(text: str, today: date) -> list[Period]:
    """Every period that the text mentions. `today` is the day on which it was said."""
    if not _HINT.search(text.lower()):
        return []
    found: list[Period] = []
    for mention in _MENTION.finditer(text):
        groups = {name: value.lower() for name, value in mention.groupdict().items() if value}
        with suppress(ValueError, OverflowError):  # "31 February" and "2024-77" are not dates
            found.extend(_readings(groups, today))
    return found


def _readings(groups: dict[str, str], today: date) -> Iterator[Period]:
    """The periods that one mention may mean. `groups` are those of `_MENTION` that matched."""
    if "iso_year" in groups:
        yield _day_or_month(int(groups["iso_year"]), int(groups["iso_month"]), groups.get("iso_day"))
    elif "final_year" in groups:
        # Either the day or the month may come first, so both readings count.
        year = int(groups["final_year"])
        if int(groups["second"]) <= 12:
            yield _day_or_month(year, int(groups["second"]), groups["first"])
        if int(groups["first"]) <= 12:
            yield _day_or_month(year, int(groups["first"]), groups["second"])
    elif "month" in groups and len(groups) > 1:  # alone, "may" and "March" are other words
        yield _with_month_name(groups, today)
    elif "near" in groups:
        yield _period_around(today + relativedelta(days=_DAYS_AWAY[groups["near"]]), "day")
    elif "count" in groups:
        yield _period_around(today - _duration(groups["count"], groups["unit"]), groups["unit"])
    elif "span" in groups:
        yield today - _duration(groups["span"], groups["span_unit"]), today
    elif "direction" in groups:
        yield _relative_period(groups["period"], _DIRECTIONS[groups["direction"]], today)
    elif "year" in groups:
        yield _period_around(date(int(groups["year"]), 1, 1), "year")


def _with_month_name(groups: dict[str, str], today: date) -> Period:
    """Read a mention such as "8 May" or "in May 2023"."""
    month = _CALENDAR.month(groups["month"]) or 1
    day = groups.get("day_before") or groups.get("day_after")
    if "month_year" in groups:
        year = int(groups["month_year"])
    elif month > today.month + 1:  # people speak of the past more than of the far future
        year = today.year - 1
    else:
        year = today.year
    return _day_or_month(year, month, day)


def _day_or_month(year: int, month: int, day: str | None) -> Period:
    """That day or, if no day is given, the whole month."""
    if day:
        return _period_around(date(year, month, int(day)), "day")
    return _period_around(date(year, month, 1), "month")


def _relative_period(name: str, direction: int, today: date) -> Period:
    """Read "last week", "this weekend" or "next Friday". `direction` is −1, 0 or 1 for last, this or next."""
    if name in _UNIT_LENGTHS:
        return _period_around(today + _UNIT_LENGTHS[name] * direction, name)
    if name == "weekend":
        sunday = _nearest_weekday(_SUNDAY, direction, today)
        return sunday - _UNIT_LENGTHS["day"], sunday
    day = _nearest_weekday(_CALENDAR.weekday(name) or 0, direction, today)
    return day, day


def _nearest_weekday(number: int, direction: int, today: date) -> date:
    """The last such weekday before today (−1), the first from today on (0), or the first after today (1)."""
    search_direction = -1 if direction < 0 else 1
    return today + relativedelta(days=direction, weekday=weekday(number, search_direction))


def _duration(count: str, unit: str) -> relativedelta:
    """So many units. `count` is in digits or is a word, such as "few"."""
    number = _NUMBER_WORDS.get(count) or int(count)
    return _UNIT_LENGTHS[unit] * number


def _period_around(day: date, unit: str) -> Period:
    """The day, week, month or year that holds this day. Weeks start on Monday."""
    if unit == "day":
        first = day
    elif unit == "week":
        first = day - relativedelta(days=day.weekday())
    elif unit == "month":
        first = day.replace(day=1)
    else:
        first = date(day.year, 1, 1)
    return first, first + _UNIT_LENGTHS[unit] - _UNIT_LENGTHS["day"]
