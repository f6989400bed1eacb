"""The zip of a ChatGPT or Claude export. It is read as a stream, and nothing is extracted."""

import lzma
import re
import zipfile
import zlib
from typing import IO

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import json_file, source

# Large exports come in numbered parts.
_CONVERSATIONS = re.compile(r"(?:^|[/\\])conversations(?:-\d+)?\.json$", re.IGNORECASE)
# RuntimeError stands for a password, or an unknown compression.
_UNREADABLE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, UnicodeError)


def read(stream: IO[bytes], encoding: str | None) -> source.Objects:
    try:
        with zipfile.ZipFile(stream) as archive:
            if not (names := sorted(set(filter(_CONVERSATIONS.search, archive.namelist())))):
                raise InputError("The zip holds no conversations.json.")
            for name in names:
                try:
                    yield from json_file.read(source.pieces(archive.open(name), encoding))
                except InputError as error:
                    raise InputError(f"{name}: {error}") from None
    except _UNREADABLE as error:
        raise InputError(f"The zip cannot be read: {error}.") from error
