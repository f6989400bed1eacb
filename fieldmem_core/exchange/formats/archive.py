"""The zip of a ChatGPT or Claude export. It is read as a stream, and nothing is extracted."""

import lzma
import re
import zipfile
import zlib
from typing import IO

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import json_file, source

# Large exports come in numbered parts, such as conversations-001.json.
_CONVERSATIONS = re.compile(r"(?:^|[/\\])conversations(?:-\d+)?\.json$", re.IGNORECASE)
# zipfile raises RuntimeError for a file that needs a password, or has an unknown compression.
_UNREADABLE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, UnicodeError)


def read(stream: IO[bytes], encoding: str | None) -> source.Objects:
    """The objects of every conversations.json in the zip, in the order of the files' names."""
    try:
        with zipfile.ZipFile(stream) as archive:
            names = {name for name in archive.namelist() if _CONVERSATIONS.search(name)}
            if not names:
                raise InputError("The zip holds no conversations.json.")
            for name in sorted(names):
                try:
                    yield from json_file.read(source.pieces(archive.open(name), encoding))
                except InputError as error:
                    raise error.within(name) from None
    except _UNREADABLE as error:
        raise InputError(f"The zip cannot be read: {error}.") from error
