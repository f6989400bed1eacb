"""JSON Lines: an object on each line."""

import json

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import source


def read(parts: source.Lines) -> source.Objects:
    """The object of each line that is not blank."""
    for number, line in source.lines(parts):
        if not line.strip():
            continue
        value = _parse(line.strip(), number)
        if _is_too_deep(value):
            raise source.too_deep(number)
        if not isinstance(value, dict):
            raise source.not_an_object(number)
        yield number, value


def _parse(line: str, number: int) -> object:
    try:
        return json.loads(line, object_pairs_hook=_without_repeated_keys)
    except json.JSONDecodeError as error:
        raise InputError(
            f"Line {number} is not JSON: {error.msg}, at column {error.colno}. "
            "If the file is not JSON Lines, name its format with --format."
        ) from error
    except InputError as error:
        raise error.within(f"Line {number}") from error
    except ValueError as error:  # such as a number with more digits than Python converts
        raise InputError(f"Line {number}: {error}") from error
    except RecursionError as error:
        raise source.too_deep(number) from error


def _is_too_deep(value: object) -> bool:
    """Whether lists and objects are nested beyond the limit. It goes level by level, without recursion."""
    level = [value]
    for _ in range(source.MAX_NESTING):
        children: list[object] = []
        for parent in level:
            if isinstance(parent, dict):
                children.extend(parent.values())
            elif isinstance(parent, list):
                children.extend(parent)
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return False
    return True


def _without_repeated_keys(pairs: list[tuple[str, object]]) -> source.JsonObject:
    """Build an object. By default, `json` would silently keep the last value of a repeated key."""
    built: source.JsonObject = {}
    for key, value in pairs:
        if key in built:
            raise InputError(f"the key {key!r} stands twice.")
        built[key] = value
    return built
