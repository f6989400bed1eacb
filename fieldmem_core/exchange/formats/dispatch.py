"""From a stream in any format, to items with the keys of `add`."""

from collections.abc import Iterator
from typing import IO, Any, Literal, NamedTuple

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import (
    archive,
    chatgpt,
    chats,
    claude,
    json_file,
    jsonl,
    markdown,
    plain,
    source,
)
from fieldmem_core.exchange.formats import columns as keys
from fieldmem_core.exchange.formats import csv_file as table

Format = Literal["jsonl", "json", "csv", "text", "markdown", "zip"]

SUFFIXES: dict[str, Format] = {
    ".json": "json",
    ".csv": "csv",
    ".tsv": "csv",
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".zip": "zip",
}
_READERS = {
    "jsonl": jsonl.read,
    "json": json_file.read,
    "csv": table.read,
    "text": plain.read,
    "markdown": markdown.read,
}


class Entry(NamedTuple):
    """One memory, or those of one conversation. Their dates are still as they were written."""

    line: int
    items: list[chats.Item]
    is_conversation: bool = False


def entries(stream: IO[bytes], format: Format, encoding: str | None) -> Iterator[Entry]:
    zipped = format == "zip"
    objects = archive.read(stream, encoding) if zipped else _READERS[format](source.pieces(stream, encoding))
    for line, value in objects:
        try:
            entry = _entry(line, value)
        except InputError as error:
            raise InputError(f"Line {line}: {error}") from None
        yield entry


def _entry(line: int, value: dict[str, Any]) -> Entry:
    written = keys.spellings(value)
    if "text" not in written:
        lowered = {name: value[key] for name, key in written.items()}
        if "role" in written:
            return Entry(line, chats.message(value))
        if isinstance(lowered.get("mapping"), dict):
            return Entry(line, chatgpt.items(lowered), True)
        if "chat_messages" in written:
            return Entry(line, claude.items(lowered), True)
        if "messages" in written:
            about = {key: each for key, each in value.items() if key != written["messages"]}
            return Entry(line, chats.conversation(about, chats.objects(lowered, "messages")), True)
    return Entry(line, [keys.item(value)])
