"""Rows of texts, the one place that holds a user's words.

A row holds one or more fields as UTF-8, each ended by a NUL, which no stored text contains. An empty field
stands for None. It is padded with zeros to one of a few sizes, so that once it is erased it can take another
text.
"""

from collections.abc import Sequence
from hashlib import blake2b
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select, update

from fieldmem_core.store.schema import free_texts, texts
from fieldmem_core.store.sql.precompiled import Precompiled

_LEAST_STEP = 32  # bytes
_STEP_BITS = 3  # eight sizes for each doubling, so that padding takes an eighth at most

_f = free_texts.c
_FREE = Precompiled(select(_f.slot).where(_f.size == bindparam("size")).limit(1))
_TAKE = Precompiled(delete(free_texts).where(_f.size == bindparam("size"), _f.slot == bindparam("slot")))
_OVERWRITE = Precompiled(
    update(texts).where(texts.c.key == bindparam("slot")).values(body=bindparam("padded"))
)
_APPEND = Precompiled(insert(texts).values(body=bindparam("padded")).returning(texts.c.key))
_APPEND_ALL = insert(texts).returning(texts.c.key, sort_by_parameter_order=True)


def digest(name: str) -> bytes:
    """What a name or an id is looked up by."""
    return blake2b(name.encode(), digest_size=16).digest()


def pack(*fields: str | None) -> bytes:
    joined = "".join(f"{field or ''}\0" for field in fields)
    assert joined.count("\0") == len(fields), "a stored text holds a NUL"
    return joined.encode()


def unpack(body: bytes, count: int) -> list[str]:
    """The first fields. One that was None is empty."""
    return [field.decode() for field in body.split(b"\0", count)[:count]]


def first(body: bytes | None) -> str | None:
    """The only field of a text that a row may lack."""
    return None if body is None else body[: body.index(b"\0")].decode()


def of(column: ColumnElement[int]) -> Any:
    """For a query: the bytes of the text that a column refers to. Its table must be in the FROM."""
    held = texts.alias()
    return select(held.c.body).where(held.c.key == column).scalar_subquery()


def put(db: Connection, *fields: str | None) -> int:
    """Store fields as one text.

    The caller must refer to the key in the same transaction, or nothing erases it.
    """
    return put_all(db, [pack(*fields)])[0]


def put_all(db: Connection, bodies: Sequence[bytes]) -> list[int]:
    padded = [body.ljust(_size(len(body)), b"\0") for body in bodies]
    if db.dialect.name == "sqlite":
        return [_reuse_or_append(db, body) for body in padded]
    return list(db.scalars(_APPEND_ALL, [{"body": body} for body in padded])) if padded else []


def drop_free(db: Connection) -> None:
    """This moves other rows, so on SQLite the file must be rewritten afterwards."""
    db.execute(delete(texts).where(texts.c.key.in_(select(_f.slot))))
    db.execute(delete(free_texts))


def _size(length: int) -> int:
    step = max(_LEAST_STEP, 1 << max(length.bit_length() - 1 - _STEP_BITS, 0))
    return -(-length // step) * step


def _reuse_or_append(db: Connection, padded: bytes) -> int:
    free = _FREE.rows(db, size=len(padded))
    if not free:
        return int(_APPEND.rows(db, padded=padded)[0][0])
    slot = int(free[0][0])
    _TAKE.for_each(db, [{"size": len(padded), "slot": slot}])
    _OVERWRITE.for_each(db, [{"slot": slot, "padded": padded}])
    return slot
