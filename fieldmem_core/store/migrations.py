"""Bringing a store of an earlier format up to date.

A change to the tables, or to anything that is stored in them, raises FORMAT and adds a step. All steps run in
one transaction, so a crash leaves the old format whole.
"""

from collections.abc import Callable

from sqlalchemy import Connection

from fieldmem_core.errors import StoreError
from fieldmem_core.store import from_format1

FORMAT = 2

STEPS: dict[int, Callable[[Connection], None]] = {1: from_format1.migrate}
"""By the format that each starts from."""


def upgrade(db: Connection, stored: int, location: str) -> None:
    if stored > FORMAT:
        raise StoreError(
            f"The store {location} has format {stored}, from a newer version of fieldmem; "
            f"this one reads format {FORMAT}. Upgrade fieldmem.",
            code="newer_format",
        )
    for start in range(stored, FORMAT):
        STEPS[start](db)
