"""From a stream in any format, to items with the keys of `Space.add`."""

from collections.abc import Iterator
from typing import IO, Literal, NamedTuple

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import (
    archive,
    chatgpt,
    chats,
    claude,
    columns,
    csv_file,
    json_file,
    jsonl,
    markdown,
    plain,
    source,
)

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
"""The format that a file's name suggests. JSON Lines is not listed, since it is the default."""

_TEXT_READERS = {
    "jsonl": jsonl.read,
    "json": json_file.read,
    "csv": csv_file.read,
    "text": plain.read,
    "markdown": markdown.read,
}


class Entry(NamedTuple):
    """One memory, or those of one conversation. Their dates are still as they were written."""

    line: int
    """Where it starts in the file."""
    items: list[chats.Item]
    is_conversation: bool = False


def entries(stream: IO[bytes], format: Format, encoding: str | None) -> Iterator[Entry]:
    """Read the stream, an entry at a time. Without an `encoding` it must be UTF-8.

    Raises:
        InputError: The content is malformed or too large. The message names the line.
    """
    if format == "zip":
        objects = archive.read(stream, encoding)
    else:
        objects = _TEXT_READERS[format](source.pieces(stream, encoding))
    for line, value in objects:
        try:
            entry = _entry(line, value)
        except InputError as error:
            raise error.within(f"Line {line}") from None
        yield entry


def _entry(line: int, value: source.JsonObject) -> Entry:
    """Tell by its keys whether the object is a memory, a message or a conversation, and read it as that."""
    written = columns.spellings(value)
    if "text" not in written:
        if "role" in written:
            return Entry(line, chats.message(value))
        by_plain_name = {name: value[key] for name, key in written.items()}
        if isinstance(by_plain_name.get("mapping"), dict):
            return Entry(line, chatgpt.items(by_plain_name), is_conversation=True)
        if "chat_messages" in written:
            return Entry(line, claude.items(by_plain_name), is_conversation=True)
        if "messages" in written:
            about = {key: value[key] for key in value if key != written["messages"]}
            messages = chats.objects(by_plain_name, "messages")
            return Entry(line, chats.conversation(about, messages), is_conversation=True)
    return Entry(line, [columns.item(value)])
