"""JSON: a list of objects, of which one is held at a time, or objects that follow one another."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import ijson

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import source

_ESCAPE = re.compile(
    r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w"
    r"|(?P<cut>(?:u\w{0,3}|ud[89ab]\w\w(?:\\(?:u\w{0,3})?)?)?\Z)"
    r"|(?P<half>ud[89a-f][0-9a-f]{2}))",
    re.IGNORECASE,
)


def read(parts: source.Lines) -> source.Objects:
    nest: list[Any] = []
    key, start, size, listed = "", 0, 0, False
    for line, length, events in _events(_mended(parts)):
        for event, value in events:
            if event == "map_key":
                if (key := value) in nest[-1]:
                    raise InputError(f"Line {line}: the key {key!r} stands twice.")
            elif event in ("end_map", "end_array"):
                if not nest:
                    listed = False
                elif (ended := nest.pop()) is not None and not nest:
                    size = 0
                    yield start, ended
            elif nest:
                _put(nest, key, event, value)
                if len(nest) > source.MAX_NESTING:
                    raise source.too_deep(line)
            elif event == "start_array" and not listed:
                listed = True
            else:
                start = line
                nest.append(source.as_object({} if event == "start_map" else value, line))
        source.check_size(size, start if nest else line)
        size += length


def _put(nest: list[Any], key: str, event: str, value: Any) -> None:
    if opens := event.startswith("start"):
        value = {} if event == "start_map" else []
    elif isinstance(value, Decimal):  # ijson's own floats come with a limit on whole numbers
        value = float(value)
    if isinstance(nest[-1], dict):
        nest[-1][key] = value
    else:
        nest[-1].append(value)
    if opens:
        nest.append(value)


def _mended(parts: source.Lines) -> source.Lines:
    """Chats hold halves of emoji, on which ijson fails. An escape that a piece cuts waits for the next."""
    held = ""

    def mend(escape: re.Match[str]) -> str:
        nonlocal held
        if escape.lastgroup == "cut":
            held = escape[0]
            return ""
        return "\ufffd" if escape["half"] else escape[0]

    line = 1
    for line, piece in parts:
        whole, held = held + piece, ""
        yield line, _ESCAPE.sub(mend, whole)
    yield line, held


def _events(parts: source.Lines) -> Iterator[tuple[int, int, list[tuple[str, Any]]]]:
    """For each piece: its line, its length and what was parsed. Fed so, the parser's faults have a line."""
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True)
    line, empty = 1, True
    try:
        for line, piece in parts:
            if piece:  # nothing would mean the end
                parser.send(piece.encode())
            empty = empty and not piece.strip()
            yield line, len(piece), events
            events.clear()
        if not empty:
            parser.close()
        yield line, 0, events
    except InputError:
        raise
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        said = error.args[0] if isinstance(error, ijson.JSONError) else "a string or number is malformed"
        cause = said.decode(errors="replace") if isinstance(said, bytes) else str(said)
        raise InputError(f"Line {line} is not JSON: {cause.splitlines()[0].rstrip('.')}.") from error
