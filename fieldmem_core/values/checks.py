"""Checks on single arguments, and the limits that they enforce.

Every argument of a public call is checked by a function of this module. Documents with a schema, such as
settings and exports, are checked by pydantic, and `faults` words its errors.
"""

import json
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from difflib import get_close_matches
from itertools import chain, islice
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from zoneinfo import ZoneInfo

from fieldmem_core.errors import InputError

if TYPE_CHECKING:
    from pydantic import ValidationError

MAX_TEXT = 2_000_000  # characters
MAX_NAME = 1_000  # characters in an id, space, thread, role or speaker
MAX_METADATA = 2_000_000  # characters of JSON
MAX_NESTING = 64
MAX_BATCH = 200_000
MAX_K = 10_000
MAX_NOTE = 20_000  # characters of feedback
MAX_SHOWN = 100  # memories of one recall that feedback looks at
MAX_CASES = 1000  # for one candidate
MAX_STEPS = 10_000  # of an episode

When = datetime | date | str | float
Choice = TypeVar("Choice", bound=str)

DAY = 86_400 * 10**6  # microseconds

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
LATEST = (datetime(9999, 1, 1, tzinfo=UTC) - _EPOCH) // _MICROSECOND


def text(value: object, what: str = "text", limit: int = MAX_TEXT) -> str:
    if not isinstance(value, str):
        raise InputError(f"{what} must be a string, not {type(value).__name__}.")
    if len(value) > limit:
        raise InputError(f"{what} has {len(value):,} characters; the limit is {limit:,}.", code="too_large")
    if not value.strip():
        raise InputError(f"{what} is empty.")
    if "\0" in value:
        raise InputError(f"{what} holds a NUL character at position {value.index(chr(0))}; remove it.")
    _encodable(value, what)
    return str(value)


def name(value: object, what: str) -> str:
    checked = text(value, what, MAX_NAME)
    if len(checked.encode()) > 2 * MAX_NAME:  # PostgreSQL's indexes take little more
        raise InputError(
            f"{what} has {len(checked.encode()):,} bytes as UTF-8; the limit is {2 * MAX_NAME:,}.",
            code="too_large",
        )
    return checked


def optional_name(value: object, what: str) -> str | None:
    return None if value is None else name(value, what)


def names(value: object, what: str) -> tuple[str, ...]:
    """One name, or any collection of them."""
    values = value if isinstance(value, list | tuple | set | frozenset) else [value]
    return tuple(name(each, what) for each in values)


def items(value: object, what: str, kind: str, most: int | None = None) -> list[Any]:
    """Any iterable as a list. A string or a mapping is iterable too, but is never what the caller meant."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"{what} must be a list of {kind}, not {type(value).__name__}.")
    listed = list(value if most is None else islice(value, most + 1))
    if most is not None and len(listed) > most:
        raise InputError(f"{what} may hold at most {most:,} {kind}.", code="too_large")
    return listed


def keys(value: Iterable[object], what: str, known: Sequence[str]) -> None:
    for key in value:
        if key not in known:
            raise InputError(unknown(key, what, known))


def path(value: object) -> Path:
    return Path(value if isinstance(value, os.PathLike) else text(value, "The path"))


def choice(value: object, what: str, options: Sequence[Choice]) -> Choice:
    for option in options:
        if value == option:
            return option
    raise InputError(f"{what} must be one of {', '.join(options)}, not {value!r}.")


def whole(value: object, what: str, low: int, high: int = 2**31 - 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{what} must be a whole number from {low} to {high:,}, not {value!r}.")
    return int(value)


def limit(value: object) -> int | None:
    return None if value is None else whole(value, "limit", 0)


def serial(value: object, kind: str) -> int:
    """The number in an id such as "repair-12", or 0, which nothing has."""
    found = re.fullmatch(rf"{kind}-([0-9]{{1,18}})", name(value, "id"))
    return int(found[1]) if found else 0


def fraction(value: object, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{what} must be a number from 0 to 1, not {value!r}.")
    return float(value)


def flag(value: object, what: str) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{what} must be true or false, not {value!r}.")
    return value


def unknown(key: object, what: str, known: Sequence[str]) -> str:
    """The message for a misspelt key."""
    nearest = get_close_matches(str(key).lower(), known, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from {', '.join(known)}."
    return f"Unknown {what} {key!r}. {hint}"


def faults(error: "ValidationError", skip: int = 0) -> list[tuple[str, str]]:
    """Where each of pydantic's faults lies, less the first `skip` steps of the way there, and what it is."""
    return [
        (".".join(map(str, fault["loc"][skip:])), fault["msg"].removeprefix("Value error, ").rstrip("."))
        for fault in error.errors()
    ]


def zone(value: object) -> tzinfo:
    try:
        return ZoneInfo(name(value, "timezone"))
    except (KeyError, ValueError, OSError) as error:
        raise InputError(f"Unknown timezone {value!r}; use a name such as 'Europe/Paris'.") from error


def moment(value: object, what: str, local: tzinfo) -> int:
    """A time as microseconds since 1970 UTC. One without a zone is read in `local`."""
    try:
        if isinstance(value, str):
            value = datetime.fromisoformat(value.strip().upper())
        elif isinstance(value, Real) and not isinstance(value, bool):
            value = _EPOCH + timedelta(seconds=float(value))
        elif isinstance(value, date) and not isinstance(value, datetime):
            value = datetime.combine(value, time())
        if not isinstance(value, datetime):
            raise ValueError("not a time")
        if not 2 <= value.year <= 9998:  # leaves room to show it in any zone
            raise ValueError("out of range")
        return to_microseconds(value if value.tzinfo else value.replace(tzinfo=local))
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{what} must be a datetime, an ISO 8601 time such as '2025-03-04T09:30', "
            f"or seconds since 1970, not {value!r}."
        ) from error


def to_microseconds(value: datetime) -> int:
    return (value - _EPOCH) // _MICROSECOND


def to_datetime(microseconds: int) -> datetime:
    return _EPOCH + microseconds * _MICROSECOND


def duration(value: object, what: str) -> int:
    """A timedelta or seconds, as microseconds."""
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 < seconds < 3e10:
        raise InputError(f"{what} must be a positive timedelta or number of seconds, not {value!r}.")
    return round(seconds * 1e6)


def metadata(value: object, what: str = "metadata") -> dict[str, Any]:
    """A copy of the mapping, if it comes back from JSON as it went in."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise InputError(f"{what} must be a mapping, not {type(value).__name__}.")
    shape(value, what)
    copy: dict[str, Any] = _json_value(value, what)
    encoded = json.dumps(copy, ensure_ascii=False)
    if len(encoded) > MAX_METADATA:
        raise InputError(
            f"{what} is {len(encoded):,} characters as JSON; the limit is {MAX_METADATA:,}.", code="too_large"
        )
    _encodable(encoded, what)
    return copy


def shape(value: object, what: str, most: int = MAX_METADATA // 2) -> None:
    """Refuse what is nested too deep or has too many items, before anything recurses into it.

    An item takes two characters of JSON at least.
    """
    level: list[Any] = [value]
    count = 0
    for _ in range(MAX_NESTING + 1):
        inner = [each.values() if isinstance(each, Mapping) else each for each in level if _is_nested(each)]
        count += sum(map(len, inner))
        if count > most:
            raise InputError(f"{what} has more than {most:,} items, which is the limit.", code="too_large")
        level = list(chain.from_iterable(inner))
        if not level:
            return
    raise InputError(f"{what} is nested more than {MAX_NESTING} deep.", code="too_large")


def _is_nested(value: object) -> bool:
    return not isinstance(value, str | int | float) and isinstance(value, Mapping | list | tuple)


def _json_value(value: object, path: str) -> Any:
    if isinstance(value, Mapping):
        for key in value:
            if not isinstance(key, str):
                raise InputError(f"{path} is not JSON: the key {key!r} is not a string.")
        return {key: _json_value(item, f"{path}[{key!r}]") for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_value(item, f"{path}[{i}]") for i, item in enumerate(value)]
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{path} is not JSON: it is {value}.")
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(f"{path} is not JSON: it is a {type(value).__name__}.")


def _encodable(value: str, what: str) -> None:
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{what} holds broken Unicode at position {error.start}.") from error
