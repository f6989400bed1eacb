"""JSON Lines: an object on each line."""

import json
from typing import Any

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import source


def read(parts: source.Lines) -> source.Objects:
    for number, line in source.lines(parts):
        if line.strip():
            yield number, source.as_object(_value(line.strip(), number), number)


def _value(line: str, number: int) -> Any:
    try:
        value = json.loads(line, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {number} is not JSON: {error.msg}, at column {error.colno}. "
            "If the file is not JSON Lines, name its format with --format."
        ) from error
    except ValueError as error:
        raise InputError(f"Line {number}: {error}") from error
    except RecursionError as error:
        raise source.too_deep(number) from error
    level = [value]
    for _ in range(source.MAX_NESTING):
        inside = (each.values() if isinstance(each, dict) else each for each in level if _nests(each))
        if not (level := [each for values in inside for each in values if _nests(each)]):
            return value
    raise source.too_deep(number)


def _nests(value: object) -> bool:
    return isinstance(value, dict | list)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made: dict[str, Any] = {}
    for key, value in pairs:
        if key in made:
            raise InputError(f"the key {key!r} stands twice.")
        made[key] = value
    return made
