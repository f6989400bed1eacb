"""JSON: a list of objects, or objects that follow one another. Only one is held in memory at a time."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import zip_longest
from typing import Any, NamedTuple

import ijson

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import source

MayPart = Callable[[source.JsonObject, tuple[str, ...]], bool]
"""Is given the outermost object as far as it has been read, and the keys that lead to a list in it."""

_PART = 1_000_000  # characters

_ESCAPE = re.compile(
    # An escaped backslash or a whole surrogate pair, which are matched only to be passed over;
    r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w"
    # an escape that the end of the piece may have cut short;
    r"|(?P<cut>(?:u\w{0,3}|ud[89ab]\w\w(?:\\(?:u\w{0,3})?)?)?\Z)"
    # or half of a surrogate pair.
    r"|(?P<half>ud[89a-f][0-9a-f]{2}))",
    re.IGNORECASE,
)


class _ParsedPiece(NamedTuple):
    """What the parser made of one piece of the file."""

    line: int
    characters: int
    events: list[tuple[str, Any]]
    """ijson's events, each with its value. The list is reused for the next piece."""


def read(parts: source.Lines, may_part: MayPart = lambda *_: False) -> source.Objects:
    """Each outermost object, with the line on which it starts.

    The objects are built here from the parser's events, so that their size and depth are checked on the way.
    A large one comes in parts, each with the next few objects of a list at which it `may_part`.
    """
    stack: list[Any] = []  # the dictionaries and lists that are open, outermost first
    path: list[str] = []  # the key of each of them but the first, or "" for one in a list
    key = ""  # that of the next value, if it goes into a dictionary
    first_line = 0  # of the object that is being built
    size = 0  # characters of that object so far
    in_outer_list = False
    for line, characters, events in _parse(_without_lone_surrogates(parts)):
        for event, value in events:
            if event == "map_key":
                key = value
                if key in stack[-1]:
                    raise InputError(f"Line {line}: the key {key!r} stands twice.")
            elif event in ("end_map", "end_array"):
                if not stack:
                    in_outer_list = False
                    continue
                closed = stack.pop()
                if not stack:
                    size = 0
                    yield first_line, closed
                    continue
                path.pop()
                if (
                    size > _PART
                    and isinstance(stack[-1], list)
                    and may_part(stack[0], tuple(filter(None, path)))
                ):
                    size = 0
                    yield first_line, stack[0]
                    _keep_only_what_is_open(stack)
            elif stack:
                if event in ("start_map", "start_array"):
                    path.append(key if isinstance(stack[-1], dict) else "")
                _add_value(stack, key, event, value)
                if len(stack) > source.MAX_NESTING:
                    raise source.too_deep(line)
            elif event == "start_array" and not in_outer_list:
                in_outer_list = True
            elif event == "start_map":
                first_line = line
                stack.append({})
            else:
                raise source.not_an_object(line)
        # The piece is counted after the check, because it may hold many small objects and not one large one.
        source.check_size(size, first_line if stack else line)
        size += characters


def _keep_only_what_is_open(stack: list[Any]) -> None:
    """Empty each list of what has been given, but for the object that is still being read."""
    for container, inner in zip_longest(stack, stack[1:]):
        if isinstance(container, list):
            container[:] = [] if inner is None else [inner]
        else:  # such as the chats of Telegram, while those that were left are being read
            for closed in (
                each for each in container.values() if isinstance(each, dict) and each is not inner
            ):
                closed.update({key: [] for key, value in closed.items() if isinstance(value, list)})


def _add_value(stack: list[Any], key: str, event: str, value: object) -> None:
    """Put the event's value into the innermost open container. A new container is also opened."""
    parent = stack[-1]
    if event == "start_map":
        value = {}
        stack.append(value)
    elif event == "start_array":
        value = []
        stack.append(value)
    elif isinstance(value, Decimal):  # ijson can give floats itself, but then it limits whole numbers
        value = float(value)
    if isinstance(parent, dict):
        parent[key] = value
    else:
        parent.append(value)


def _without_lone_surrogates(parts: source.Lines) -> source.Lines:
    """Replace each half of an emoji by U+FFFD. Chats hold such halves, and ijson fails on them."""
    carried = ""  # an escape that the last piece cut short, and that waits for the next

    def replacement(escape: re.Match[str]) -> str:
        nonlocal carried
        if escape.lastgroup == "cut":
            carried = escape[0]
            return ""
        if escape["half"]:
            return "\ufffd"
        return escape[0]

    line = 1
    for line, piece in parts:
        text = carried + piece
        carried = ""
        yield line, _ESCAPE.sub(replacement, text)
    yield line, carried


def _parse(parts: source.Lines) -> Iterator[_ParsedPiece]:
    """Feed the parser a piece at a time, so that its errors can be given a line."""
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True)
    line = 1
    is_blank = True
    try:
        for line, piece in parts:
            if piece:  # the parser would take an empty piece for the end of the file
                parser.send(piece.encode())
            is_blank = is_blank and not piece.strip()
            yield _ParsedPiece(line, len(piece), events)
            events.clear()
        if not is_blank:  # the parser would call a blank file incomplete
            parser.close()
        yield _ParsedPiece(line, 0, events)
    except InputError:
        raise  # it is a ValueError too, and already names its line
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        raise InputError(f"Line {line} is not JSON: {_cause(error)}.") from error


def _cause(error: Exception) -> str:
    """The parser's complaint, in one line and without a full stop."""
    if not isinstance(error, ijson.JSONError):
        return "a string or number is malformed"
    message = error.args[0]
    if isinstance(message, bytes):
        message = message.decode(errors="replace")
    return str(message).splitlines()[0].rstrip(".")
