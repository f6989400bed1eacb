"""Reading an export, and checking all of it before any of it is stored."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from fieldmem_core import checks
from fieldmem_core.cases import Case
from fieldmem_core.errors import InputError
from fieldmem_core.exchange import lines

_OPENING = re.compile(rb'^(?:\xef\xbb\xbf)?\s*\{[^\n]*"fieldmem_export"\s*:\s*([0-9]{1,9})')
_LONGEST_LINE = 1 << 28  # characters; a memory's line holds all its versions
_DETAILS = {
    "episodic": {"task", "steps", "success", "outcome"},
    "procedural": {"task", "steps", "cautions", "episodes", "maturity", "success", "replayed", "sources"}
    | {"wordings", "values", "centre", "embedder"},
}


def is_export(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            found = _OPENING.match(file.read(16_000))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if found and int(found[1]) > lines.VERSION:
        raise InputError(f"{path} is an export of a newer fieldmem. Upgrade fieldmem.")
    return bool(found)


def read(path: Path) -> Iterator[tuple[int, lines.Line]]:
    number = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, text in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
                if text.strip():
                    yield number, lines.LINE.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][1:]))
        raise fault(path, number, f"{where}: {first['msg']}".removeprefix(": ")) from None
    except (OSError, UnicodeError) as error:
        raise fault(path, number + 1, f"it cannot be read as UTF-8 from about here: {error}") from error


def check(path: Path) -> int:
    """Returns how many memories it has."""
    order: dict[str, int] = {}
    last: lines.Line | None = None
    for number, last in read(path):
        try:
            _check_line(last, order)
        except InputError as error:
            raise fault(path, number, str(error)) from None
    if not isinstance(last, lines.End):
        raise InputError(
            f"{path} is an export that was cut short: its last line is missing. Nothing was added."
        )
    return len(order)


def fault(path: Path, number: int, cause: str) -> InputError:
    return InputError(f"{path}: Line {number}: {cause.rstrip('.')}. Nothing was added.")


def _check_line(line: lines.Line, order: dict[str, int]) -> None:
    if isinstance(line, lines.Header):
        checks.zone(line.timezone)
    elif isinstance(line, lines.Memory):
        if line.id in order:
            raise InputError(f"the id {line.id!r} stands twice")
        if line.detail is not None and not line.detail.keys() >= _DETAILS.get(line.layer, {None}):
            raise InputError("its detail is not that of an episode or a skill")
        order[line.id] = len(order)
    elif isinstance(line, lines.StoredCase):
        Case.from_json(json.dumps(line.case))
    elif isinstance(line, lines.Candidate) and (line.status == "pending") != bool(line.plan):
        raise InputError("a candidate has a plan while it is pending, and only then")
    elif isinstance(line, lines.Link) and line.source == line.target:
        raise InputError("a link joins a memory to itself")
