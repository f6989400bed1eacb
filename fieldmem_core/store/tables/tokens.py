"""Rows of tokens. Of a secret, only the digest is kept."""

import json
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select

from fieldmem_core.store.schema import tokens
from fieldmem_core.store.sql.precompiled import Precompiled
from fieldmem_core.store.tables import texts
from fieldmem_core.values import checks
from fieldmem_core.values.plain import to_json
from fieldmem_core.values.tokens import Token

_c = tokens.c
_ROWS = select(_c.id, _c.created, _c.expires, _c.read_only, texts.of(_c.body))
_BY_SECRET = Precompiled(_ROWS.where(_c.secret_digest == bindparam("digest")))


def add(db: Connection, token: Token, secret: str) -> None:
    scope = {"spaces": token.spaces, "prefixes": token.prefixes, "shared": token.shared}
    db.execute(
        insert(tokens).values(
            secret_digest=_digest(secret),
            id=token.id,
            created=checks.to_microseconds(token.created),
            expires=checks.to_microseconds(token.expires) if token.expires else None,
            read_only=token.read_only,
            body=texts.put(db, token.label, to_json(scope)),
        )
    )


def by_secret(db: Connection, secret: str) -> Token | None:
    return next(map(_to_token, _BY_SECRET.rows(db, digest=_digest(secret))), None)


def oldest_first(db: Connection) -> list[Token]:
    return list(map(_to_token, db.execute(_ROWS.order_by(_c.created, _c.id))))


def remove(db: Connection, id: str) -> bool:
    return db.execute(delete(tokens).where(_c.id == id)).rowcount > 0


def _digest(secret: str) -> bytes:
    """A secret is random and long, so it needs neither a salt nor a slow hash."""
    return sha256(secret.encode()).digest()


def _to_token(row: Sequence[Any]) -> Token:
    id, created, expires, read_only, body = row
    label, scope = texts.unpack(body, 2)
    return Token(
        id=id,
        label=label,
        **json.loads(scope),
        read_only=bool(read_only),
        created=checks.to_datetime(created),
        expires=None if expires is None else checks.to_datetime(expires),
    )
