"""Bytes as numbered lines of text, and the limits that every format keeps to."""

import io
from collections.abc import Iterator
from typing import IO, Any

from fieldmem_core.errors import InputError

MAX_RECORD = 20_000_000  # characters in a line, a row, a paragraph or a conversation
MAX_NESTING = 100
_PIECE = 2**19

Lines = Iterator[tuple[int, str]]
Objects = Iterator[tuple[int, dict[str, Any]]]


def pieces(stream: IO[bytes], encoding: str | None) -> Lines:
    """Lines with their numbers. A long line comes in several pieces."""
    number, name = 1, encoding or "UTF-8"
    advice = "Name the file's encoding with --encoding, such as cp1252 or utf-16."
    try:
        text = io.TextIOWrapper(stream, encoding or "utf-8-sig")
    except (LookupError, ValueError) as error:
        raise InputError(f"Unknown encoding {encoding!r}. {advice}") from error
    starts_line = True
    with text:
        try:
            while piece := text.readline(_PIECE):
                if "\0" in piece:
                    raise InputError(f"Line {number} is not {name} text: it holds a NUL. {advice}")
                # Files that were joined have a byte-order mark at each seam.
                yield number, piece.lstrip("\ufeff") if starts_line else piece
                starts_line = piece.endswith("\n")
                number += starts_line
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):  # decoding runs ahead of the lines
                number += len((error.object[: error.start] + b".").splitlines()) - 1
            raise InputError(f"Line {number} is not {name}. {advice}") from error


def lines(parts: Lines) -> Lines:
    number, held = 0, ""
    for number, piece in parts:
        held += piece
        check_size(len(held), number)
        if held.endswith("\n"):
            yield number, held
            held = ""
    if held:
        yield number, held


def check_size(size: int, line: int) -> None:
    if size > MAX_RECORD:
        raise InputError(f"Line {line} starts a record of more than {MAX_RECORD:,} characters, the limit.")


def too_deep(line: int) -> InputError:
    return InputError(f"Line {line} is nested too deeply; the limit is {MAX_NESTING} levels.")


def as_object(value: object, line: int) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f'Line {line} must be an object such as {{"text": "..."}}.')
    return value
