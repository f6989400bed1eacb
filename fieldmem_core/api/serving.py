"""What the HTTP service needs of a store, beyond the public calls. None of it is public."""

from contextlib import AbstractContextManager

from fieldmem_core.api.memory import FieldMemory
from fieldmem_core.runtime.tokens import Tokens
from fieldmem_core.store.sql import waiting

__all__ = ["Tokens", "tokens_of", "waiting_at_most"]


def tokens_of(memory: FieldMemory) -> Tokens:
    return Tokens(memory._store.database)


def waiting_at_most(seconds: float) -> AbstractContextManager[None]:
    """Within it, a call raises `BusyError` once it has waited this long for a lock."""
    return waiting.at_most(seconds)
