"""CSV: a row for each memory, under a header."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import columns as keys
from fieldmem_core.exchange.formats import source
from fieldmem_core.values import checks

_DELIMITERS = ",;\t|"
_TOP = 30  # lines in which the header is looked for
_MAX_HEADER = 100_000  # characters


def read(parts: source.Lines) -> source.Objects:
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), checks.MAX_TEXT))
    lines = source.lines(parts)
    top: list[tuple[int, str]] = []
    for each in islice(lines, _TOP):
        top.append(each)
        if len(each[1]) > _MAX_HEADER:
            break
    if not any(line.strip() for _, line in top):
        return
    first, delimiter = _header(top)
    rows = _rows(chain(top[first:], lines), delimiter)
    line, header = next(rows)
    names = [name or f"column {number}" for number, name in enumerate(header, 1)]
    if len(set(names)) < len(names):
        raise InputError(f"Line {line} names a column twice.")
    for line, cells in rows:
        if any(cells[len(names) :]):
            raise InputError(
                f"Line {line} has {len(cells)} cells under {len(names)} columns. "
                f"Put quotes around a text that holds {delimiter!r}."
            )
        if any(cells) and cells not in (header, ["```"]):  # joined files, or a table pasted from a chat
            yield line, dict(zip(names, [*cells, *[""] * (len(names) - len(cells))], strict=False))


def _header(top: Sequence[tuple[int, str]]) -> tuple[int, str]:
    """The line and the delimiter that give a column of text, and the most known columns."""
    found = []
    for index, (_, line) in enumerate(top):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:_MAX_HEADER]], delimiter=delimiter, skipinitialspace=True), [])
            names = {keys.meaning(cell) for cell in cells}
            if "text" in names:
                found.append(((len(names - {None}), -index, len(cells)), index, delimiter))
    if not found:
        raise InputError(
            f"Line 1: there is no header with a column named text or content in the first {_TOP} lines."
        )
    return max(found, key=lambda each: each[0])[1:]


def _rows(lines: source.Lines, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    start = size = 0

    def counted() -> Iterator[str]:
        nonlocal start, size
        for number, line in lines:
            start, size = start or number, size + len(line)
            source.check_size(size, start)
            yield line

    try:
        for cells in csv.reader(counted(), delimiter=delimiter, skipinitialspace=True, strict=True):
            yield start, [cell.strip() for cell in cells]
            start = size = 0
    except csv.Error as error:
        raise InputError(f"Line {start} is not CSV: {error}. Check its quotes.") from error
