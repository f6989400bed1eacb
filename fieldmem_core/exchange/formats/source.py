"""Bytes as numbered lines of text, and the limits that every format keeps to."""

import io
from collections.abc import Iterator
from typing import IO, Any

from fieldmem_core.errors import InputError

MAX_RECORD = 20_000_000  # characters in a line, a row, a paragraph or a conversation
MAX_NESTING = 100  # levels of lists and objects
_PIECE = 2**19  # characters that are read at once

_ENCODING_ADVICE = "Name the file's encoding with --encoding, such as cp1252 or utf-16."
_BYTE_ORDER_MARK = "\ufeff"

JsonObject = dict[str, Any]
"""An object as the file has it. Nothing is known yet of its keys and values."""

Line = tuple[int, str]
"""A line's number, from 1, and its text or a piece of it."""

Lines = Iterator[Line]

Objects = Iterator[tuple[int, JsonObject]]
"""What every reader yields: each object, after the number of the line on which it starts."""


def pieces(stream: IO[bytes], encoding: str | None) -> Lines:
    """Decode the stream, as UTF-8 by default. A long line comes in several pieces, all with its number."""
    encoding_name = encoding or "UTF-8"
    try:
        text = io.TextIOWrapper(stream, encoding or "utf-8-sig")
    except (LookupError, ValueError) as error:
        raise InputError(f"Unknown encoding {encoding!r}. {_ENCODING_ADVICE}") from error
    number = 1
    starts_line = True
    with text:
        try:
            for piece in iter(lambda: text.readline(_PIECE), ""):
                if "\0" in piece:
                    raise InputError(
                        f"Line {number} is not {encoding_name} text: it holds a NUL. {_ENCODING_ADVICE}"
                    )
                if starts_line:  # files that were joined have a byte-order mark at each seam
                    piece = piece.lstrip(_BYTE_ORDER_MARK)
                yield number, piece
                starts_line = piece.endswith("\n")
                if starts_line:
                    number += 1
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += _line_breaks_before(error)
            raise InputError(f"Line {number} is not {encoding_name}. {_ENCODING_ADVICE}") from error


def lines(parts: Lines) -> Lines:
    """Join pieces into whole lines, and refuse a line that is too long."""
    number = 0
    line = ""
    for number, piece in parts:
        line += piece
        check_size(len(line), number)
        if line.endswith("\n"):
            yield number, line
            line = ""
    if line:
        yield number, line


def check_size(size: int, line: int) -> None:
    """Refuse the record that starts on this line, if its `size` in characters is over the limit."""
    if size > MAX_RECORD:
        raise InputError(
            f"Line {line} starts a record of more than {MAX_RECORD:,} characters, the limit.",
            code="too_large",
        )


def too_deep(line: int) -> InputError:
    """The error for a record with more than `MAX_NESTING` levels."""
    return InputError(
        f"Line {line} is nested too deeply; the limit is {MAX_NESTING} levels.", code="too_large"
    )


def not_an_object(line: int) -> InputError:
    """The error for a list, a string or a number in the place of a record."""
    return InputError(f'Line {line} must be an object such as {{"text": "..."}}.')


def _line_breaks_before(error: UnicodeDecodeError) -> int:
    """How many lines further on the bad byte lies. Decoding works on blocks, and runs ahead of the lines."""
    decoded = error.object[: error.start]
    # The added character makes `splitlines` count the last line even if it is empty.
    return len((decoded + b".").splitlines()) - 1
