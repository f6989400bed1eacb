"""From keys and columns as people name them, to the keys of `Space.add`."""

import json
import re
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice
from typing import Any

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats.reading import UnknownShapeError
from fieldmem_core.values.arguments import ITEM_KEYS

# The names that stand in for a key of `add`, the likeliest first.
_ALIASES = {
    "text": ("content", "message", "body", "contents"),
    "speaker": ("author", "sender"),
    "thread": ("thread_id", "conversation_id", "session_id"),
    "at": ("timestamp", "created_at", "create_time", "created", "datetime", "date", "time"),
}
NAMES = {key: _ALIASES.get(key, ()) for key in ITEM_KEYS}
_KEY_BY_NAME = {name: key for key, aliases in NAMES.items() for name in (key, *aliases)}

_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
# A comma may be the decimal sign, but "1,000" is not accepted: it may mean one or a thousand.
_NUMBER = re.compile(r"(\d+(\.\d+|,\d\d?)?|0?[.,]\d+)([eE][+-]?\d+)?")

_ABSENT = object()
_MOST_SHOWN = 20  # keys, in a message
_LONGEST_SHOWN = 40  # characters of each

_CHECKED_FOR_TYPOS = (*NAMES, "content", "timestamp")
_NOT_TYPOS = ("context", "threat")  # words in their own right, one letter from "content" and "thread"
_TYPO_SIMILARITY = 0.8  # difflib's ratio, above which a name is taken for a misspelt key


@lru_cache(1024)
def plain(name: str) -> str:
    """The name in snake case, so that Created At, createdAt and created_at are one name."""
    return re.sub(r"[\s-]+|(?<=[a-z])(?=At$|Id$)", "_", name.strip()).lower()


def meaning(name: str) -> str | None:
    """The key of `add` that this name stands for, if any."""
    return _KEY_BY_NAME.get(plain(name))


def spellings(value: Mapping[str, Any]) -> dict[str, str]:
    """Each key as it is written, by its plain name."""
    written = {plain(key): key for key in value}
    if len(written) < len(value):
        raise InputError("one key stands twice, in different spellings.")
    return written


def by_plain_name(value: Mapping[str, Any]) -> dict[str, Any]:
    return {plain(key): cell for key, cell in value.items()}


def item(value: Mapping[str, Any]) -> dict[str, Any]:
    """Known keys under the names that `add` takes, and all others as metadata. An empty value is no value."""
    written = spellings(value)
    remaining = {name: value[key] for name, key in written.items() if value[key] not in (None, "")}

    has_date_and_time = isinstance(remaining.get("date"), str) and isinstance(remaining.get("time"), str)
    if has_date_and_time and "at" not in remaining:
        time = remaining.pop("time")
        remaining["date"] = f"{remaining['date']} {time}"

    known = {}
    for key, aliases in NAMES.items():
        for name in (key, *aliases):
            if name in remaining:
                known[key] = _converted(key, remaining.pop(name))
                break

    # A misspelt key would otherwise end up in the metadata without a word.
    for name in remaining:
        meant = _likely_meant(name)
        if meant and _KEY_BY_NAME[meant] not in known:
            raise InputError(
                f"Unknown key {written[name]!r}. Did you mean {meant!r}? If not, rename it to keep it."
            )

    # An empty text is kept, so that it is reported as empty and not as missing.
    if "text" not in known and any(_KEY_BY_NAME.get(name) == "text" for name in written):
        known["text"] = ""
    metadata = {written[name].strip(): cell for name, cell in remaining.items()}
    return with_metadata(known, metadata)


def renamed(value: Mapping[str, Any], keys: Mapping[str, str]) -> dict[str, Any]:
    """With our key for each name that the caller has mapped. A name with dots leads into nested objects."""
    result = dict(value)
    for key, name in keys.items():
        found: Any = value
        for step in [name] if plain(name) in map(plain, value) else name.split("."):
            written = {plain(each): each for each in found} if isinstance(found, dict) else {}
            found = found[written[plain(step)]] if plain(step) in written else _ABSENT
        if found is not _ABSENT:
            result = {each: cell for each, cell in result.items() if plain(each) not in (key, plain(name))}
            result[key] = found
    return result


def without_text(found: Iterable[str], cause: str = "text is missing") -> UnknownShapeError:
    names = ", ".join(repr(name[:_LONGEST_SHOWN]) for name in islice(found, _MOST_SHOWN)) or "none"
    return UnknownShapeError(
        f"{cause}, and the shape is none that fieldmem knows. The keys are {names}. "
        "Say which is which, as in --map text=NAME --map at=NAME --map speaker=NAME."
    )


def with_metadata(item: dict[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    """The item with `more` added to its metadata. A key that it has with another value is refused."""
    if not more:
        return item
    metadata = item.get("metadata", {})
    if not isinstance(metadata, dict):
        raise InputError(f"metadata must be a mapping, not {type(metadata).__name__}.")
    for key, value in more.items():
        if metadata.get(key, value) != value:
            raise InputError(f"{key!r} stands both in metadata and beside it, with different values.")
    # Sorted, since ids follow from metadata and must not follow from the order of columns.
    return {**item, "metadata": metadata | dict(sorted(more.items()))}


def _converted(key: str, value: object) -> object:
    """The value in the type that `add` takes for this key, since a cell of a table is always a string.

    A value that cannot be converted is returned as it is, for the checks of `add` to report.
    """
    if key in ("id", "thread") and type(value) is int:  # isinstance would let a bool through
        return str(value)
    if not isinstance(value, str):
        return value
    if key in ("verified", "private"):
        return _FLAGS.get(value.strip().lower(), value)
    if key in ("importance", "ttl") and _NUMBER.fullmatch(value.strip()):
        return float(value.replace(",", "."))
    if key == "layer":
        return value.strip().lower()
    if key == "metadata":
        try:
            return json.loads(value)
        except (ValueError, RecursionError) as error:
            raise InputError(f"metadata must be a JSON object: {error}.") from error
    return value


@lru_cache(1024)
def _likely_meant(name: str) -> str | None:
    """The known name of which this is probably a misspelling, if any.

    The test is strict, because `player`, `title` and `idx` are columns in their own right.
    """
    if name in _KEY_BY_NAME or name in _NOT_TYPOS:
        return None
    for known in _CHECKED_FOR_TYPOS:
        if known[0] != name[:1] or abs(len(known) - len(name)) > 1:
            continue
        has_same_letters = sorted(known) == sorted(name)
        if has_same_letters or SequenceMatcher(None, known, name).ratio() > _TYPO_SIMILARITY:
            return known
    return None
