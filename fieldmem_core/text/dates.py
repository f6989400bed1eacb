"""The days that a text speaks of: "8 May 2023", "in May", "yesterday", "two weeks ago".

Words are read in English and in the languages of `date_words`; dates in digits in any language.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from dateutil.parser import parserinfo
from dateutil.relativedelta import relativedelta, weekday

from fieldmem_core.text import date_words

Period = tuple[date, date]
"""The first day and the last."""

_CALENDAR = parserinfo()  # dateutil's English names of months and weekdays
_LONG_AGO = date(1971, 1, 1)
_SUNDAY = 6  # as `date.weekday` counts

_ONES = "one two three four five six seven eight nine".split()  # noqa: SIM905
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_NUMBER_WORDS = {
    **{word: number for number, word in enumerate((*_ONES, *_TEENS), 1)},
    **{word: 10 * number for number, word in enumerate(_TENS, 2)},
    "a": 1, "an": 1, "couple": 2, "few": 3, "several": 4,
}  # fmt: skip
_DAYS_AWAY = {
    "day before yesterday": -2, "night before last": -2, "yesterday": -1, "last night": -1,
    "today": 0, "tonight": 0, "this morning": 0, "this afternoon": 0, "this evening": 0,
    "day after tomorrow": 2, "tomorrow": 1,
}  # fmt: skip
_DIRECTIONS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1}
_UNIT_LENGTHS = {
    "day": relativedelta(days=1),
    "week": relativedelta(days=7),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}

# Parts of the pattern below.
_MONTHS = "|".join(
    name for names in _CALENDAR.MONTHS for name in reversed(names)
).lower()  # "March" before "Mar"
_WEEKDAYS = "|".join(
    names[-1] for names in _CALENDAR.WEEKDAYS
).lower()  # in full only: "sat" and "sun" are words
_NEAR_DAYS = "|".join(_DAYS_AWAY).replace(" ", "[ ]")  # a verbose pattern ignores bare spaces
_COUNT = rf"(?<![.,])\d{{1,3}}|(?:{'|'.join(_TENS)})[ -](?:{'|'.join(_ONES)})|{'|'.join(_NUMBER_WORDS)}"
_YEAR = r"(?:19|20)\d\d"
_UNTIL = r"(?:\s+(?:to|until|till|through)\s+(?:the\s+)?|\s?-\s?)"

_MENTION = re.compile(
    rf"""
      # 2023-05-08, 2023/5, 2023年5月8日
      (?<!\d)(?P<iso_year>{_YEAR})\s?[-/.年년]\s?(?P<iso_month>\d\d?)
      (?:\s?[-/.月월]\s?(?P<iso_day>\d\d?)?)?(?!\d)
    | \b(?:
        # 8.5.2023, 5/8/2023
        (?P<first>\d\d?)[./](?P<second>\d\d?)[./](?P<final_year>{_YEAR})
        # 8th of May, 3 to 9 May, in May, May 8, May 2023
      | (?:(?:(?P<first_day>\d\d?)(?:st|nd|rd|th)?\.?(?:{_UNTIL}|\s+and\s+(?:the\s+)?))?
           (?P<day_before>\d\d?)(?:st|nd|rd|th)?\.?\s+(?:of\s+)?
          | (?P<within>in|of|during|since|last|next|this|from|early|late|mid)[\s-]+)?
        (?P<month>{_MONTHS})\b\.?
        (?:\s+(?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,?\s*(?:of\s+)?(?P<month_year>{_YEAR}))?
        # yesterday
      | (?P<near>{_NEAR_DAYS})
        # two weeks ago
      | (?P<count>{_COUNT})\s+(?:of\s+)?(?P<unit>day|week|month|year)s?\s+(?:ago|back)
        # the week before last
      | (?P<before_last>week|month|year)\s+before\s+last
        # the past three months, the past week
      | (?:(?:past|last|previous)\s+(?P<span>{_COUNT})\s+(?:of\s+)?|the\s+past\s+)
        (?P<span_unit>day|week|month|year)s?
        # last week Friday, Friday of last week
      | last\s+week\s+(?:on\s+)?(?P<of_last_week>{_WEEKDAYS})
      | (?P<in_last_week>{_WEEKDAYS})\s+(?:of\s+)?last\s+week
        # last weekend, next Friday
      | (?P<direction>last|past|previous|this|next)\s+(?P<period>weekend|week|month|year|{_WEEKDAYS})
        # on Friday, at the weekend
      | (?<!every[ ])(?:(?P<weekday>{_WEEKDAYS})|the\s+(?P<weekend>weekend))
        # on the 14th
      | (?:on|since)\s+the\s+(?P<day_of_month>\d\d?)(?:st|nd|rd|th)\b
        (?!\s+(?:of\b|and\b|to\b|floor|{_MONTHS}))
        # two hours ago, the last 48 hours
      | (?P<hours_ago>{_COUNT})\s+(?:of\s+)?hours?\s+ago | (?:past|last)\s+(?P<hours>{_COUNT})\s+hours
        # 2023
      | (?P<year>{_YEAR})
    )(?![a-z0-9])
    """,
    re.VERBOSE | re.ASCII,
)
# Most texts name no time, and this is many times quicker than finding that out with the whole pattern.
_HINT = re.compile(rf"\d|day|night|morning|hour|noon|evening|morrow|week|month|year|\b(?:{_MONTHS})\b")


_PLAINLY_PAST = re.compile(r"\b(?:did|was|were|had|went|said|told|saw|met)\b")
_FROM_TO = re.compile(_UNTIL)
_AND = re.compile(r"\s+and\s+(?:the\s+)?")


class _Day(NamedTuple):
    """On which a text was said."""

    today: date
    looks_back: bool
    """"On Tuesday" is the last one, and not the next."""


def periods(text: str, today: date, *, looks_back: bool = False) -> list[Period]:
    """Every period that the text mentions. `today` is the day on which it was said.

    With `looks_back`, it is known to speak of the past, whatever its verbs.
    """
    text = date_words.in_english(text.lower())
    mentions = list(_MENTION.finditer(text)) if _HINT.search(text) else []
    if not mentions:
        return []
    # In "Friday, 3 May", the weekday adds nothing.
    dated = [each for each in mentions if not (each["weekday"] or each["weekend"] or _is_bare_month(each))]
    day = _Day(today, looks_back or bool(_PLAINLY_PAST.search(text)))
    found: list[Period] = []
    end = 0
    for mention in mentions:
        joins = bool(found) and _joins(text, end, mention.start())
        if _is_bare_month(mention) and not (joins or (looks_back and mention["month"] != "may")):
            continue
        if dated and not joins and (mention["weekday"] or mention["weekend"]):
            continue
        groups = {name: value for name, value in mention.groupdict().items() if value}
        with suppress(ValueError, OverflowError):  # "31 February" and "2024-77" are not dates
            for first, last in _readings(groups, day):
                if joins and found[-1][0] <= last:
                    first = found.pop()[0]
                elif joins and "weekday" in groups:  # "from Monday to Friday", said on a Thursday
                    first = found.pop()[0] - _UNIT_LENGTHS["week"]
                elif looks_back and text.endswith("before ", 0, mention.start()):
                    first, last = _LONG_AGO, first - _UNIT_LENGTHS["day"]
                elif looks_back and text.endswith("after ", 0, mention.start()):
                    first, last = last + _UNIT_LENGTHS["day"], today
                elif text.endswith("since ", 0, mention.start()) or groups.get("within") == "since":
                    last = max(last, today)
                found.append((first, last))
            end = mention.end()
    return found


def masked(text: str, mark: str) -> str:
    """In lower case, with a mark in place of each mention of a time."""
    text = date_words.in_english(text.lower())
    if not _HINT.search(text):
        return text
    return _MENTION.sub(lambda found: found[0] if found[0] == "may" else mark, text)


def _is_bare_month(mention: re.Match[str]) -> bool:
    """Alone, "may" and "March" may be other words."""
    return bool(mention["month"]) and mention[0].rstrip(".") == mention["month"]


def _joins(text: str, start: int, stop: int) -> bool:
    """Whether what stands between two mentions makes one period of them."""
    is_between = _AND.fullmatch(text, start, stop) and "between " in text[max(start - 60, 0) : start]
    return bool(is_between or _FROM_TO.fullmatch(text, start, stop))


def _readings(groups: dict[str, str], day: _Day) -> Iterator[Period]:
    """The periods that one mention may mean. `groups` are those of `_MENTION` that matched."""
    today = day.today
    if "iso_year" in groups:
        yield _day_or_month(int(groups["iso_year"]), int(groups["iso_month"]), groups.get("iso_day"))
    elif "final_year" in groups:
        # Either the day or the month may come first, so both readings count.
        year = int(groups["final_year"])
        if int(groups["second"]) <= 12:
            yield _day_or_month(year, int(groups["second"]), groups["first"])
        if int(groups["first"]) <= 12:
            yield _day_or_month(year, int(groups["first"]), groups["second"])
    elif "month" in groups:
        yield _with_month_name(groups, day)
    elif "near" in groups:
        yield _period_around(today + relativedelta(days=_DAYS_AWAY[groups["near"]]), "day")
    elif "count" in groups:
        yield _period_around(today - _duration(groups["count"], groups["unit"]), groups["unit"])
    elif unit := groups.get("before_last"):
        yield _period_around(today - _duration("2", unit), unit)
    elif "span_unit" in groups:
        yield today - _duration(groups.get("span", "1"), groups["span_unit"]), today
    elif name := groups.get("of_last_week") or groups.get("in_last_week"):
        yield _relative_period(name, 0, _relative_period("week", -1, today)[0])
    elif name := groups.get("weekday") or groups.get("weekend"):
        yield _relative_period(name, -day.looks_back, today)
    elif "direction" in groups:
        yield _relative_period(groups["period"], _DIRECTIONS[groups["direction"]], today)
    elif "day_of_month" in groups:
        number = int(groups["day_of_month"])
        months = -(number > today.day) if day.looks_back else number < today.day
        yield _period_around((today + relativedelta(months=months)).replace(day=number), "day")
    elif "hours_ago" in groups:
        yield _period_around(today - relativedelta(days=_number(groups["hours_ago"]) // 24), "day")
    elif "hours" in groups:
        yield today - relativedelta(days=_number(groups["hours"]) // 24), today
    elif "year" in groups:
        yield _period_around(date(int(groups["year"]), 1, 1), "year")


def _with_month_name(groups: dict[str, str], said: _Day) -> Period:
    """Read a mention such as "8 May" or "in May 2023"."""
    today = said.today
    month = _CALENDAR.month(groups["month"]) or 1
    day = groups.get("day_before") or groups.get("day_after")
    within = groups.get("within")
    if "month_year" in groups:
        year = int(groups["month_year"])
    elif within == "last":
        year = today.year - (month >= today.month)
    elif within == "next":
        year = today.year + (month <= today.month)
    elif within == "this":
        year = today.year
    elif said.looks_back:
        year = today.year - ((month, int(day or 0)) > (today.month, today.day))
    else:  # people speak of the past more than of the far future
        year = today.year - (month > today.month + 1)
    first, last = _day_or_month(year, month, day)
    return min(first, first.replace(day=int(groups.get("first_day", first.day)))), last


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
    return _UNIT_LENGTHS[unit] * _number(count)


def _number(count: str) -> int:
    """`count` is in digits or is a word, such as "few"."""
    return sum(_NUMBER_WORDS.get(word) or int(word) for word in re.split("[ -]", count))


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
