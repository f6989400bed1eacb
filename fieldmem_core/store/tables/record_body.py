"""How a record's words lie in its row of `texts`.

First comes its head, which is all that an index reads: its id, role, speaker and thread, and then its
postings. Then come its text, its metadata and its detail.
"""

from typing import NamedTuple

from sqlalchemy import LargeBinary, func

from fieldmem_core.store.schema import records
from fieldmem_core.store.tables import texts

WHOLE = texts.of(records.c.body)
HEAD = func.substr(WHOLE, 1, records.c.head, type_=LargeBinary)


class Names(NamedTuple):
    id: str
    role: str | None
    speaker: str | None
    thread: str | None


def pack_head(names: Names, postings: bytes) -> bytes:
    return texts.pack(*names) + postings


def names(body: bytes) -> Names:
    """From the whole or the head."""
    id, role, speaker, thread = texts.unpack(body, 4)
    return Names(id, role or None, speaker or None, thread or None)


def words(body: bytes, head: int) -> tuple[str, str, str | None]:
    """The text, the metadata and the detail."""
    text, metadata, detail = texts.unpack(body[head:], 3)
    return text, metadata, detail or None


def columns(heads: tuple[bytes, ...]) -> dict[str, list[str | None] | list[bytes]]:
    """The same as `names` for many records at once, column by column, with their postings."""
    _, roles, speakers, threads, postings = zip(*[head.split(b"\0", 4) for head in heads], strict=True)
    decoded = {name: name.decode() or None for name in {*roles, *speakers, *threads}}
    return {
        "role": [decoded[name] for name in roles],
        "speaker": [decoded[name] for name in speakers],
        "thread": [decoded[name] for name in threads],
        "postings": list(postings),
    }
