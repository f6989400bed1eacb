"""Making, checking and revoking the tokens of the HTTP service.

They are read from the store for each request, so a revocation holds at once in every worker. They expire by
the machine's clock, and not by the `clock` setting.
"""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime

from fieldmem_core.errors import InputError, NotFoundError
from fieldmem_core.store.sql.database import Database
from fieldmem_core.store.tables import tokens
from fieldmem_core.values import checks
from fieldmem_core.values.tokens import Token

_MARK = "fm_"  # by which a scanner, or a person, knows a leaked token
_ID_BYTES = 6
_SECRET_BYTES = 32


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(
        self,
        *,
        spaces: Sequence[str] = (),
        prefixes: Sequence[str] = (),
        shared: Sequence[str] = (),
        read_only: bool = False,
        expires: datetime | None = None,
        label: str = "",
    ) -> tuple[Token, str]:
        """The token and its secret, which cannot be had again. The secret holds the token's id."""
        now = datetime.now(UTC)
        if expires and expires <= now:
            raise InputError(f"The token would have expired already, at {expires.isoformat()}.")
        token = Token(
            id=secrets.token_hex(_ID_BYTES),
            label=label and checks.name(label, "The label"),
            spaces=_names(spaces, "The space's name"),
            prefixes=[prefix and checks.name(prefix, "The prefix") for prefix in dict.fromkeys(prefixes)],
            shared=_names(shared, "The shared space's name"),
            read_only=read_only,
            created=now,
            expires=expires,
        )
        secret = f"{_MARK}{token.id}_{secrets.token_hex(_SECRET_BYTES)}"
        with self._database.write([]) as db:
            tokens.add(db, token, secret)
        return token, secret

    def check(self, secret: str) -> Token | None:
        """None if it is unknown, revoked or expired."""
        with self._database.read() as db:
            token = tokens.by_secret(db, secret)
        has_expired = token and token.expires and token.expires <= datetime.now(UTC)
        return None if has_expired else token

    def listing(self) -> list[Token]:
        """Expired ones too."""
        with self._database.read() as db:
            return tokens.oldest_first(db)

    def revoke(self, id_or_secret: str) -> str:
        """Delete a token with the names in its scope. Returns its id."""
        id = checks.name(id_or_secret, "The token").strip().removeprefix(_MARK).partition("_")[0]
        with self._database.write([]) as db:
            if not tokens.remove(db, id):
                # Not quoted, since it may be a mistyped secret.
                raise NotFoundError("There is no such token. `fieldmem token list` shows their ids.")
        self._database.scrub()
        return id


def _names(names: Sequence[str], what: str) -> list[str]:
    return [checks.name(name, what) for name in dict.fromkeys(names)]
