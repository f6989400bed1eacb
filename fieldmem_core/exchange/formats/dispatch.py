"""From a stream in any format, to items with the keys of `Space.add`."""

from collections.abc import Iterator
from itertools import dropwhile, tee
from typing import IO, Literal, NamedTuple

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import chats, columns, csv_file, json_file, jsonl, markdown, plain, source
from fieldmem_core.exchange.formats.apps import (
    App,
    chatgpt,
    claude,
    claude_code,
    codex,
    daily_notes,
    discord,
    gemini,
    mcp_memory,
    mem0,
    messenger,
    sharegpt,
    slack,
    telegram,
    whatsapp,
)
from fieldmem_core.exchange.formats.reading import NO_TEXT, Found, Reading

Format = Literal["jsonl", "json", "csv", "text", "markdown", "zip"]

_APPS: tuple[App, ...] = (
    chatgpt,
    claude,
    claude_code,
    codex,
    discord,
    gemini,
    mcp_memory,
    mem0,
    messenger,
    sharegpt,
    slack,
    telegram,
)
_OUR_OWN_KEYS = frozenset(("speaker", "at", "thread", "importance", "layer", "ttl", "supersedes", "verified"))
_WRAPPERS = ("conversations", "results", "memories")  # keys under which an export may have its list
_LISTS_OF_MESSAGES = {
    ("messages",),
    *((key, "list", *more) for key in ("chats", "left_chats") for more in ((), ("messages",))),
}


class Entry(NamedTuple):
    line: int
    """Where it starts in the file."""
    found: Found


def entries(stream: IO[bytes], format: Format, encoding: str | None, reading: Reading) -> Iterator[Entry]:
    """Read the stream, an entry at a time. Without an `encoding` it must be UTF-8.

    Raises:
        InputError: The content is malformed or too large. The message names the line.
    """
    day = daily_notes.day_of(reading) if format in ("text", "markdown") else None
    parts = source.pieces(stream, encoding)
    if day and format == "markdown":
        objects = markdown.read(daily_notes.without_properties(parts), by_item=True)
    else:
        objects = _objects(parts, format, reading)
    for line, value in objects:
        try:
            for each in _unwrapped(value, reading):
                found = _found(each, format, reading)
                yield Entry(line, daily_notes.of_the_day(found, day) if day and not reading.app else found)
        except InputError as error:
            raise error.within(f"Line {line}") from None


def _objects(parts: source.Lines, format: Format, reading: Reading) -> source.Objects:
    if format == "jsonl":
        return jsonl.read(parts)
    if format == "json":
        return json_file.read(parts, lambda value, path: _may_part(value, path, reading))
    if format == "csv":
        return csv_file.read(parts, reading)
    parts, ahead = tee(dropwhile(lambda part: not part[1].strip(), parts))
    if format == "text" and whatsapp.fits(ahead):
        return whatsapp.read(source.lines(parts), reading)
    return plain.read(parts) if format == "text" else markdown.read(parts)


def _may_part(value: source.JsonObject, path: tuple[str, ...], reading: Reading) -> bool:
    if path in _LISTS_OF_MESSAGES:
        return telegram.fits(value, reading) or discord.fits(value, reading)
    return path == (_wrapper(value, reading),)


def _wrapper(value: source.JsonObject, reading: Reading) -> str | None:
    """The key of the list that is all that the object is for."""
    if sharegpt.fits(value, reading) or any(columns.meaning(key) == "text" for key in value):
        return None
    return next((key for key in _WRAPPERS if isinstance(value.get(key), list)), None)


def _unwrapped(value: source.JsonObject, reading: Reading) -> list[source.JsonObject]:
    key = _wrapper(value, reading) if "messages" not in value else None
    return chats.objects(value, key) if key else [value]


def _found(value: source.JsonObject, format: Format, reading: Reading) -> Found:
    """Tell by its keys what the object is, and read it as that. Mapped keys make it a plain record."""
    is_a_record = reading.keys or not _OUR_OWN_KEYS.isdisjoint(map(columns.plain, value))
    for app in () if is_a_record else _APPS:
        if app.fits(value, reading):
            reading.app = app.NAME
            return app.read(value, reading)
    value = columns.renamed(value, reading.keys)
    written = columns.spellings(value)
    if "text" not in written:
        if "role" in written:
            return Found(chats.message(value, reading))
        if "messages" in written:
            about = {key: value[key] for key in value if key != written["messages"]}
            messages = (
                columns.renamed(each, reading.keys) for each in chats.objects(value, written["messages"])
            )
            return Found(chats.conversation(about, messages, reading), is_conversation=True)
    item = columns.item(value)
    if "text" not in item:
        raise columns.without_text(value)
    return reading.skip(NO_TEXT) if format == "csv" and not item["text"] else Found([item])
