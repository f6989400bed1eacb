"""JSON Lines: an object on each line, with the keys of `add_many`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from fieldmem_core.errors import InputError


def read(lines: Iterable[bytes]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number. Blank lines, letter case in keys and empty values do not matter."""
    for number, raw in enumerate(lines, 1):
        try:
            line = raw.decode("utf-8-sig").strip()
            if not line:
                continue
            value = json.loads(line)
        except UnicodeDecodeError as error:
            raise InputError(f"Line {number} is not UTF-8. Save the file as UTF-8.") from error
        except json.JSONDecodeError as error:
            raise InputError(f"Line {number} is not JSON: {error.msg}, at column {error.colno}.") from error
        except RecursionError as error:
            raise InputError(f"Line {number} is nested too deeply.") from error
        if not isinstance(value, dict):
            raise InputError(f'Line {number} must be an object such as {{"text": "..."}}.')
        yield number, _item(value, number)


def _item(value: dict[str, Any], number: int) -> dict[str, Any]:
    item = {key.strip().lower(): each for key, each in value.items()}
    if len(item) < len(value):
        raise InputError(f"Line {number} has one key twice, in different spellings.")
    for key in ("id", "thread"):
        if type(item.get(key)) is int:
            item[key] = str(item[key])
    return {key: each for key, each in item.items() if key == "text" or each != ""}
