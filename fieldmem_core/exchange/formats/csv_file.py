"""CSV: a row for each memory, under a header. The delimiter and the header's line are found by trial."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import columns, source
from fieldmem_core.exchange.formats.reading import Reading
from fieldmem_core.values import checks

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_LINES = 30  # a title or a note may stand above the header
_MAX_HEADER_CHARACTERS = 100_000
_TOTALS = re.compile(r"(?:grand |sub)?totals?:?|sum(?:me)?:?|gesamt:?", re.IGNORECASE)
_CODE_FENCE = ["```"]  # the last row of a table that was pasted from a chat


class _Header(NamedTuple):
    """A line that may be the header, if it is split at this delimiter."""

    position: int
    """Among the file's lines, from 0."""
    delimiter: str
    known_columns: int
    all_columns: int


def read(parts: source.Lines, reading: Reading) -> source.Objects:
    """Each row as an object, with the header's cells as its keys."""
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), checks.MAX_TEXT))
    lines = source.lines(parts)
    top = _top_lines(lines)
    if not any(text.strip() for _, text in top):
        return
    header = _find_header(top, reading.keys.get("text"))
    rows = _rows(chain(top[header.position :], lines), header.delimiter)

    line, header_cells = next(rows)
    names = [name or f"column {number}" for number, name in enumerate(header_cells, 1)]
    if len(set(names)) < len(names):
        raise InputError(f"Line {line} names a column twice.")

    held: tuple[int, source.JsonObject] | None = None  # a row that is left out if it is the last
    for line, cells in rows:
        if any(cells[len(names) :]):
            raise InputError(
                f"Line {line} has {len(cells)} cells under {len(names)} columns. "
                f"Put quotes around a text that holds {header.delimiter!r}."
            )
        # Files that were joined repeat their header.
        if any(cells) and cells not in (header_cells, _CODE_FENCE):
            if held:
                yield held
            held = line, dict(zip_longest(names, cells[: len(names)], fillvalue=""))
            if not _TOTALS.fullmatch(next(filter(None, cells))):
                yield held
                held = None
    reading.skip("rows of totals", bool(held))


def _top_lines(lines: source.Lines) -> list[source.Line]:
    """Take the lines in which to look for the header. A very long one is the last, to bound the memory."""
    top = []
    for number, text in islice(lines, _HEADER_SEARCH_LINES):
        top.append((number, text))
        if len(text) > _MAX_HEADER_CHARACTERS:
            break
    return top


def _find_header(top: Sequence[source.Line], text_column: str | None) -> _Header:
    """Of the lines and delimiters that give a column of text, the one with the most known columns."""
    candidates = []
    for position, (_, text) in enumerate(top):
        for delimiter in _DELIMITERS:
            reader = csv.reader([text[:_MAX_HEADER_CHARACTERS]], delimiter=delimiter, skipinitialspace=True)
            cells = next(reader, [])
            known = {columns.meaning(cell) for cell in cells} - {None}
            if "text" in known or (text_column and columns.plain(text_column) in map(columns.plain, cells)):
                candidates.append(_Header(position, delimiter, len(known), len(cells)))
    if not candidates:
        widest = max(
            (text[:_MAX_HEADER_CHARACTERS].strip().split(each) for _, text in top for each in _DELIMITERS),
            key=len,
        )
        cause = (
            f"Line 1: there is no header with a column named text in the first {_HEADER_SEARCH_LINES} lines"
        )
        raise columns.without_text((cell.strip(' "') for cell in widest), cause)
    return max(candidates, key=lambda header: (header.known_columns, -header.position, header.all_columns))


def _rows(lines: source.Lines, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line, and its cells. A row with a quoted cell may span many lines."""
    first_line = 0  # of the row that is being read; 0 between rows
    size = 0

    def size_checked_lines() -> Iterator[str]:
        nonlocal first_line, size
        for number, text in lines:
            if not first_line:
                first_line = number
            size += len(text)
            source.check_size(size, first_line)
            yield text

    try:
        for cells in csv.reader(
            size_checked_lines(), delimiter=delimiter, skipinitialspace=True, strict=True
        ):
            yield first_line, [cell.strip() for cell in cells]
            first_line = 0
            size = 0
    except csv.Error as error:
        raise InputError(f"Line {first_line} is not CSV: {error}. Check its quotes.") from error
