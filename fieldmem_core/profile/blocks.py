"""Core blocks: short named texts that stand in every prompt."""

from collections.abc import Callable

from fieldmem_core.errors import InputError
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.tables import blocks, spaces
from fieldmem_core.values import checks

MAX_BLOCK = 20_000  # characters
MAX_BLOCKS = 100


def read(engine: Engine, space: str) -> dict[str, str]:
    with engine.database.read() as db:
        row = spaces.find(db, space)
        return blocks.read(db, row.key) if row else {}


def write(engine: Engine, space: str, name: str, text: str) -> None:
    _change(engine, space, name, lambda _: text)


def edit(engine: Engine, space: str, name: str, new: str, old: str | None) -> None:
    def edited(text: str) -> str:
        if not old:
            return f"{text}\n{checks.text(new, 'new')}".strip()
        if not isinstance(new, str) or checks.text(old, "old") not in text:
            raise InputError(f"The block {name!r} does not hold {old!r}, or new is not a string.")
        return text.replace(old, new, 1).strip()

    _change(engine, space, name, edited)


def _change(engine: Engine, space: str, name: str, change: Callable[[str], str]) -> None:
    checks.name(name, "A block's name")
    with engine.database.write(space) as db:
        key = spaces.advance(db, space).key
        held = blocks.read(db, key)
        text = change(held.get(name, ""))
        if text != "":
            text = checks.text(engine.redact(text), f"The block {name!r}", MAX_BLOCK)
            if name not in held and len(held) >= MAX_BLOCKS:
                raise InputError(f"A space holds at most {MAX_BLOCKS} core blocks.")
        blocks.write(db, key, name, text)
