"""Rows of threads, and the keys to their digests.

Both outlive their space, so that what was erased stays so.
"""

import json
import secrets
from collections.abc import Collection
from hashlib import blake2b
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from fieldmem_core.store.schema import digest_keys, threads, turns
from fieldmem_core.store.sql.database import Database
from fieldmem_core.store.sql.precompiled import Precompiled
from fieldmem_core.store.tables import texts

_DIGEST_SIZE = 12  # bytes


class DigestKey(NamedTuple):
    """Makes the digests by which a space knows its threads and their messages again."""

    secret: bytes
    label: str = ""
    """In a store that began in format 1 all spaces share a secret, and each one's name is its label."""
    mask: int = 0
    """Set for a key that came with an export, whose digests could otherwise name another space's threads."""

    def thread(self, name: str) -> bytes:
        return self.masked(self._digest(self.label, name))

    def message(self, role: str | None, text: str, *tool_ids: str | None) -> bytes:
        return self._digest(role, text.strip(), *filter(None, tool_ids))

    def message_with_id(self, id: str, digest: bytes) -> bytes:
        return self.masked(self._digest(self.label, id, digest.hex()))

    def seal(self, *parts: str) -> bytes:
        """For long texts, which JSON would be slow to quote. No text that is read holds a NUL."""
        text = "\0".join((self.label, *parts)).encode(errors="replace")
        return blake2b(text, key=self.secret, digest_size=_DIGEST_SIZE, person=b"seal").digest()

    def masked(self, digest: bytes) -> bytes:
        """From a digest as it is exported to the same as it is stored, and back."""
        return (int.from_bytes(digest) ^ self.mask).to_bytes(_DIGEST_SIZE)

    def _digest(self, *parts: object) -> bytes:
        return blake2b(json.dumps(parts).encode(), key=self.secret, digest_size=_DIGEST_SIZE).digest()


_c = threads.c
_KEY = Precompiled(select(texts.of(digest_keys.c.body)).where(digest_keys.c.owner == bindparam("owner")))
_ERASED_UNTIL = Precompiled(select(_c.erased_until).where(_c.thread == bindparam("thread")))


def digest_key(database: Database, db: Connection, space: str) -> DigestKey:
    for (body,) in _KEY.rows(db, owner=texts.digest(space)):
        secret, label, mask = texts.unpack(body, 3)
        return DigestKey(bytes.fromhex(secret), label, int(mask))
    if database.spaces_share_secret:
        return DigestKey(database.secret, space)
    return DigestKey(blake2b(space.encode(), key=database.secret, digest_size=32).digest())


def adopt_key(db: Connection, space: str, secret: bytes, label: str) -> DigestKey:
    """Only for a space that has no threads yet, whose digests would mean nothing under another key."""
    key = DigestKey(secret, label, secrets.randbits(8 * _DIGEST_SIZE))
    owner = texts.digest(space)
    db.execute(delete(digest_keys).where(digest_keys.c.owner == owner))
    db.execute(
        insert(digest_keys).values(owner=owner, body=texts.put(db, secret.hex(), label, str(key.mask)))
    )
    return key


def register(db: Connection, space: str, thread: bytes) -> None:
    owner = texts.digest(space)
    if not db.execute(update(threads).where(_c.thread == thread).values(owner=owner)).rowcount:
        db.execute(insert(threads).values(thread=thread, owner=owner, erased_until=0))


def of_space(db: Connection, space: str) -> dict[bytes, int]:
    """Each thread with its `erased_until`."""
    query = select(_c.thread, _c.erased_until).where(_c.owner == texts.digest(space)).order_by(_c.thread)
    return {row.thread: row.erased_until for row in db.execute(query)}


def erased_until(db: Connection, thread: bytes) -> int:
    """The key of the thread's last turn from before its space was erased, or 0."""
    rows = _ERASED_UNTIL.rows(db, thread=thread)
    return rows[0][0] if rows else 0


def set_erased_until(db: Connection, thread: bytes, turn: int) -> None:
    db.execute(update(threads).where(_c.thread == thread).values(erased_until=turn))


def note_erased(db: Connection, space: str, among: Collection[bytes] | None = None) -> None:
    """All that the space's threads have seen so far is erased; with `among`, only these threads."""
    last_turn = select(func.coalesce(func.max(turns.c.key), 0)).where(turns.c.thread == _c.thread)
    erased = update(threads).where(_c.owner == texts.digest(space))
    if among is not None:
        erased = erased.where(_c.thread.in_(among))
    db.execute(erased.values(erased_until=last_turn.scalar_subquery()))
