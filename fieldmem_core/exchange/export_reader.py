"""Reading an export, and checking all of it before any of it is stored."""

import json
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path
from stat import S_ISREG
from typing import Any

from pydantic import ValidationError

from fieldmem_core.errors import NOTHING_ADDED, InputError
from fieldmem_core.exchange import export_schema as schema
from fieldmem_core.skills import episodes, find
from fieldmem_core.values import checks
from fieldmem_core.values.cases import Case

_LONGEST_HEADER = 16_000  # bytes
_LONGEST_LINE = 1 << 28  # characters; a memory's line holds all its versions


def is_export(path: Path) -> bool:
    try:
        if not S_ISREG(path.stat().st_mode):
            raise InputError(f"{path} is no plain file. It is read twice, so save it as one first.")
        with path.open("rb") as file:
            first = file.read(_LONGEST_HEADER).removeprefix(BOM_UTF8).lstrip().partition(b"\n")[0]
        header = json.loads(first) if b'"fieldmem_export"' in first else None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError):
        return False  # it only mentions one
    version = header.get("fieldmem_export") if isinstance(header, dict) else None
    if isinstance(version, int) and version > schema.VERSION:
        raise InputError(f"{path} is an export of a newer fieldmem. Upgrade fieldmem.", code="newer_format")
    return version is not None


def read(path: Path) -> Iterator[tuple[int, schema.Line]]:
    number = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, text in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
                if text.strip():
                    yield number, schema.LINE.validate_json(text)
    except ValidationError as error:
        where, what = checks.faults(error, skip=1)[0]  # the first step is the line's type
        raise fault(path, number, f"{where}: {what}" if where else what) from None
    except (OSError, UnicodeError) as error:
        raise fault(path, number + 1, f"it cannot be read as UTF-8 from about here: {error}") from error


def check(path: Path) -> int:
    """Returns how many memories it has."""
    order: dict[str, int] = {}
    last: schema.Line | None = None
    place = _PlaceInThreads()
    for number, line in read(path):
        try:
            if isinstance(last, schema.End) or isinstance(line, schema.Header) != (last is None):
                raise InputError("an export has one space, from its first line to its last")
            _check_line(line, order)
            place.check(line)
            last = line
        except InputError as error:
            raise fault(path, number, str(error), error.code) from None
    if not isinstance(last, schema.End):
        raise InputError(
            f"{path} is an export that was cut short: its last line is missing.", outcome=NOTHING_ADDED
        )
    return len(order)


def fault(path: Path, number: int, cause: str, code: str | None = None) -> InputError:
    return InputError(f"{path}: Line {number}: {cause.rstrip('.')}.", code=code, outcome=NOTHING_ADDED)


class _PlaceInThreads:
    """The lines of a thread refer to those before them."""

    def __init__(self) -> None:
        self._threads: set[str] = set()
        self._turns = 0
        self._shown: set[int] = set()

    def check(self, line: schema.Line) -> None:
        if isinstance(line, schema.Thread):
            if line.digest in self._threads:
                raise InputError("this thread stands twice")
            self._threads.add(line.digest)
            self._turns = 0
            self._shown = set()
        elif isinstance(line, schema.Turn | schema.InWindow) and not self._threads:
            raise InputError(f"a {line.type} line must follow a thread line")
        elif isinstance(line, schema.Turn):
            self._turns += 1
        elif isinstance(line, schema.InWindow):
            if line.turn >= self._turns or line.turn in self._shown:
                raise InputError(f"the thread has no turn {line.turn}, or shows it twice")
            self._shown.add(line.turn)


def _check_line(line: schema.Line, order: dict[str, int]) -> None:
    if isinstance(line, schema.Header) and line.timezone:
        checks.zone(line.timezone)
    elif isinstance(line, schema.Memory):
        if line.id in order:
            raise InputError(f"the id {line.id!r} stands twice")
        if line.detail is not None:
            _check_detail(line, line.detail)
        order[line.id] = len(order)
    elif isinstance(line, schema.StoredCase):
        Case.from_json(json.dumps(line.case))
    elif isinstance(line, schema.Candidate) and (line.status == "pending") != bool(line.plan):
        raise InputError("a candidate has a plan while it is pending, and only then")
    elif isinstance(line, schema.LinkLine) and line.source == line.target:
        raise InputError("a link joins a memory to itself")


def _check_detail(line: schema.Memory, detail: Any) -> None:
    is_episode = line.layer == "episodic"
    model = schema.EpisodeDetail if is_episode else schema.SkillDetail
    try:
        model.model_validate(detail, strict=is_episode)
    except ValidationError as error:
        where, _ = checks.faults(error)[0]
        raise InputError(f"its detail is not that of an episode or a skill: see {where}") from None
    text = episodes.text_of(detail) if is_episode else find.text_of(detail)
    if line.layer == "semantic" or line.text != text:
        raise InputError("its text and its detail disagree; change both, or remove the detail")
