"""Words for dates in German, Spanish, French, Chinese and Japanese, put into the English that `dates` reads.

Only the words for dates are replaced, so the result is of no use for anything else.
"""

import re
from collections.abc import Callable, Sequence
from functools import cache

from fieldmem_core.text import languages

_Rule = tuple[str, str | Callable[[re.Match[str]], str]]

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_UNITS = ("weekend", "day", "week", "month", "year")
_NUMBERS = [str(number) for number in range(1, 11)]
_UNIT = "|".join(_UNITS)
_PERIOD = "|".join((*_UNITS, *_WEEKDAYS, *_MONTHS))
_COUNT = r"(?<!\d)\d{1,3}|few"
_HAN_DIGITS = "一二三四五六七八九"


def _words(foreign: str, english: Sequence[str]) -> list[_Rule]:
    """`foreign` has a pattern for each English word. Accents may be left out."""
    return [(rf"\b(?:{pattern})\b", word) for pattern, word in zip(foreign.split(), english, strict=True)]


def _german() -> list[_Rule]:
    return [
        *_words(
            "januar|jänner februar märz|maerz april mai juni juli august september oktober november dezember",
            _MONTHS,
        ),
        *_words("montag dienstag mittwoch donnerstag freitag samstag|sonnabend sonntag", _WEEKDAYS),
        *_words("wochenende tage?n? wochen? monate?n? jahre?n?", _UNITS),
        (r"\b(?:ein paar|einigen|wenigen)\b", "few"),
        *_words("eine[mr] zwei drei vier fünf sechs sieben acht neun zehn", _NUMBERS),
        *_words(
            "gestern heute zwischen und vo[mn] bis im seit",
            ("yesterday", "today", "between", "and", "from", "to", "in", "since"),
        ),
        (r"\bvorgestern\b", "2 days ago"),
        (rf"\bvorletzte[mnrs]? ({_UNIT})", r"2 \1 ago"),
        (rf"\bvor ({_COUNT}) ({_UNIT})", r"\1 \2 ago"),
        (r"\b(?:letzte|vergangene|vorige)[mnrs]?\b", "last"),
        (r"\bdiese[mnrs]?\b", "this"),
        (r"\bnächste[mnrs]?\b", "next"),
        (r"\b(?:anfang|mitte|ende)\b", "in"),
        (r"\bam weekend\b", "the weekend"),
        (r"\bdem\b", "the"),
    ]


def _spanish() -> list[_Rule]:
    return [
        *_words(
            "enero febrero marzo abril mayo junio julio agosto sep?tiembre octubre noviembre diciembre",
            _MONTHS,
        ),
        *_words("lunes martes mi[eé]rcoles jueves viernes s[aá]bado domingo", _WEEKDAYS),
        *_words(r"fin\sde\ssemana|finde d[ií]as? semanas? mes(?:es)? años?", _UNITS),
        (r"\b(?:un[oa]s|poc[oa]s|algun[oa]s)\b", "few"),
        *_words("una? dos tres cuatro cinco seis siete ocho nueve diez", _NUMBERS),
        (r"\b(?:anteayer|antier|antes de ayer)\b", "2 days ago"),
        (r"\besta (?:mañana|tarde|noche)\b", "today"),
        *_words(
            "ayer|anoche hoy entre y del al|hasta en de desde",
            ("yesterday", "today", "between", "and", "from", "to", "in", "of", "since"),
        ),
        (rf"\bhace ({_COUNT}) ({_UNIT})", r"\1 \2 ago"),
        (rf"\b({_PERIOD}) pasad[oa]\b", r"last \1"),
        (rf"\b({_PERIOD}) (?:que viene|pr[oó]xim[oa])\b", r"next \1"),
        (r"\b(?:pasad|[uú]ltim)[oa]s?\b", "last"),
        (r"\best[ea]\b", "this"),
        (r"\bpr[oó]xim[oa]\b", "next"),
        (r"\bel\b", "the"),
    ]


def _french() -> list[_Rule]:
    return [
        *_words(
            "janvier f[eé]vrier mars avril mai juin juillet ao[uû]t septembre octobre novembre d[eé]cembre",
            _MONTHS,
        ),
        *_words("lundi mardi mercredi jeudi vendredi samedi dimanche", _WEEKDAYS),
        *_words("week-?end jours? semaines? mois ans?|ann[eé]es?", _UNITS),
        (r"\bquelques\b", "few"),
        *_words("une?|1er deux trois quatre cinq six sept huit neuf dix", _NUMBERS),
        (r"\bavant[- ]hier\b", "2 days ago"),
        (r"\baujourd['’]?hui\b|\bce (?:matin|soir)\b|\bcet apr[eè]s-midi\b", "today"),
        *_words(
            "hier demain entre et du au en|d[eé]but|fin depuis",
            ("yesterday", "tomorrow", "between", "and", "from", "to", "in", "since"),
        ),
        (rf"\bil y a ({_COUNT}) ({_UNIT})", r"\1 \2 ago"),
        (rf"\b({_COUNT}) derni[eè]re?s ({_UNIT})", r"last \1 \2"),
        (rf"\b({_PERIOD}) (?:derni[eè]re?|pass[eé]e?)\b", r"last \1"),
        (rf"\b({_PERIOD}) prochaine?\b", r"next \1"),
        (r"\bce(?:tte|t)?\b", "this"),
        (r"\ble\b", "the"),
    ]


def _han_number(found: re.Match[str]) -> str:
    tens, ten, ones = found[0].replace("两", "二").rpartition("十")
    return str(
        (10 * (_HAN_DIGITS.index(tens) + 1) if ten else 0) + (_HAN_DIGITS.index(ones) + 1 if ones else 0)
    )


def _chinese_and_japanese() -> list[_Rule]:
    """One list, since they share most of these characters."""
    units = {
        "day": "天|日間?",
        "week": "個?个?(?:周|星期|礼拜|週間?)",
        "month": "[个個ヶかカケ]月間?",
        "year": "年間?",
    }
    chinese_days = ("一", "二", "三", "四", "五", "六", "[日天]")
    week = "(?:个?(?:周|星期|礼拜))"
    return [
        ("[０-９]", lambda found: str(int(found[0]))),
        ("一昨日|おととい|前天", " 2 days ago "),
        ("昨[天日晚夜晩]|きのう|ゆうべ", " yesterday "),
        ("今[天日早晚朝夜]|きょう|けさ", " today "),
        ("明[天日]|あした", " tomorrow "),
        (f"上上{week}|先々週", " 2 weeks ago "),
        *(
            (f"上{week}{day}", f" last week {name} ")
            for day, name in zip(chinese_days, _WEEKDAYS, strict=True)
        ),
        *((f"(?:周|星期|礼拜){day}", f" {name} ") for day, name in zip(chinese_days, _WEEKDAYS, strict=True)),
        *((f"の?{day}曜日?", f" {name} ") for day, name in zip("月火水木金土日", _WEEKDAYS, strict=True)),
        ("上个?周末|先週の?週?末", " last weekend "),
        ("[周週]末", " the weekend "),
        (f"上{week}|先週", " last week "),
        (f"[这本]{week}|今週", " this week "),
        (f"下{week}|来週", " next week "),
        ("上个?月|先月", " last month "),
        ("[这本]个?月|今月", " this month "),
        ("去年|昨年", " last year "),
        (
            f"(?<![百千万零十{_HAN_DIGITS}])(?:[{_HAN_DIGITS}]?十[{_HAN_DIGITS}]?|[{_HAN_DIGITS}两])(?=[天日号周週月年个個ヶかカケ星礼])",
            _han_number,
        ),
        ("[几数](?=[天日周週个ヶかカ年])", " few"),
        *((rf"({_COUNT}) ?(?:{unit})[之以]?前", rf" \1 {name} ago ") for name, unit in units.items()),
        *(
            (rf"(?:过去|最近|過去|ここ|この|直近|这|近)的? ?({_COUNT}) ?(?:{unit})", rf" last \1 {name} ")
            for name, unit in units.items()
        ),
        (
            r"(?<![年\d])(1[0-2]|[1-9])月(?:(\d\d?)[日号])?",
            lambda found: f" {found[2] or 'in'} {_MONTHS[int(found[1]) - 1]} ",
        ),
        (r"(?<= )(?:到|至|から)(?= )", "to"),
    ]


_RULES = {"de": _german, "es": _spanish, "fr": _french, "han": _chinese_and_japanese}


@cache
def _compiled(language: str) -> list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]]:
    return [(re.compile(pattern), replacement) for pattern, replacement in _RULES[language]()]


def in_english(text: str) -> str:
    """`text` is in lower case."""
    language = languages.guess(text)
    for pattern, replacement in _compiled(language) if language else ():
        text = pattern.sub(replacement, text)
    return text
