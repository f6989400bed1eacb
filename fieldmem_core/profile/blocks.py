"""Core blocks: short named texts that stand in every prompt."""

from collections.abc import Callable

from fieldmem_core.errors import InputError
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables import blocks
from fieldmem_core.values import checks

MAX_BLOCK = 20_000  # characters
MAX_BLOCKS = 100


def read(space: SpaceHandle) -> dict[str, str]:
    with space.read() as snapshot:
        return blocks.read(snapshot.db, snapshot.key)


def write(space: SpaceHandle, name: str, text: str) -> None:
    _change(space, name, lambda _: text)


def edit(space: SpaceHandle, name: str, new: str, old: str | None) -> None:
    def edited(text: str) -> str:
        if not old:
            return f"{text}\n{checks.text(new, 'new')}".strip()
        if not isinstance(new, str) or checks.text(old, "old") not in text:
            raise InputError(f"The block {name!r} does not hold {old!r}, or new is not a string.")
        return text.replace(old, new, 1).strip()

    _change(space, name, edited)


def _change(space: SpaceHandle, name: str, change: Callable[[str], str]) -> None:
    checks.name(name, "A block's name")
    with space.write() as tx:
        held = blocks.read(tx.db, tx.key)
        text = change(held.get(name, ""))
        if text != "":
            text = checks.text(tx.redact(text), f"The block {name!r}", MAX_BLOCK)
            if name not in held and len(held) >= MAX_BLOCKS:
                raise InputError(f"A space holds at most {MAX_BLOCKS} core blocks.", code="too_large")
        blocks.write(tx.db, tx.key, name, text)
