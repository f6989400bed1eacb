"""From keys and columns as people name them, to the keys of `add`."""

import json
import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from fieldmem_core.errors import InputError

# Each key with the names that stand in for it, the likeliest first.
NAMES = {
    "text": ("content", "message", "body"),
    "id": (),
    "role": (),
    "speaker": ("author", "sender"),
    "thread": ("thread_id", "conversation_id", "session_id"),
    "at": ("timestamp", "created_at", "create_time", "created", "datetime", "date", "time"),
    "metadata": (),
    "layer": (),
    "ttl": (),
    "verified": (),
    "importance": (),
    "private": (),
    "supersedes": (),
}
_MEANING = {name: key for key, names in NAMES.items() for name in (key, *names)}
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_NUMBER = re.compile(r"(\d+(\.\d+|,\d\d?)?|0?[.,]\d+)([eE][+-]?\d+)?")  # not 1,000, which is two numbers


def plain(name: str) -> str:
    """Created At, createdAt and created_at are one name."""
    return re.sub(r"[\s-]+|(?<=[a-z])(?=At$|Id$)", "_", name.strip()).lower()


def meaning(name: str) -> str | None:
    return _MEANING.get(plain(name))


def spellings(value: Mapping[str, Any]) -> dict[str, str]:
    """Each key as it is written, by its plain name."""
    written = {plain(key): key for key in value}
    if len(written) < len(value):
        raise InputError("one key stands twice, in different spellings.")
    return written


def item(value: Mapping[str, Any]) -> dict[str, Any]:
    """Known keys under their own names, and all others as metadata. An empty value is no value."""
    written = spellings(value)
    rest = {name: value[key] for name, key in written.items() if value[key] not in (None, "")}
    if "at" not in rest and all(isinstance(rest.get(name), str) for name in ("date", "time")):
        rest["date"] = f"{rest['date']} {rest.pop('time')}"
    made = {}
    for key, names in NAMES.items():
        if name := next((name for name in (key, *names) if name in rest), None):
            made[key] = _typed(key, rest.pop(name))
    for name in rest:
        if (meant := _misspelt(name)) and _MEANING[meant] not in made:
            raise InputError(
                f"Unknown key {written[name]!r}. Did you mean {meant!r}? If not, rename it to keep it."
            )
    if "text" not in made and any(_MEANING.get(name) == "text" for name in written):
        made["text"] = ""
    return with_metadata(made, {written[name].strip(): each for name, each in rest.items()})


def with_metadata(made: dict[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    if not more:
        return made
    if not isinstance(own := made.get("metadata", {}), dict):
        raise InputError(f"metadata must be a mapping, not {type(own).__name__}.")
    for key in more:
        if own.get(key, more[key]) != more[key]:
            raise InputError(f"{key!r} stands both in metadata and beside it, with different values.")
    # Sorted, since ids follow from metadata and must not follow from the order of columns.
    return {**made, "metadata": {**own, **dict(sorted(more.items()))}}


def _typed(key: str, value: Any) -> Any:
    """A cell is always a string. One that does not fit is left for the checks to name."""
    if key in ("id", "thread") and type(value) is int:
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
def _misspelt(name: str) -> str | None:
    """Strict, because `player`, `title` and `idx` are columns in their own right."""
    if name in _MEANING:
        return None
    for key in (*NAMES, "content", "timestamp"):
        comparable = key[0] == name[:1] and abs(len(key) - len(name)) < 2
        if comparable and (sorted(key) == sorted(name) or SequenceMatcher(None, key, name).ratio() > 0.8):
            return None if name in ("context", "threat") else key
    return None
