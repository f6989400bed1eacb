"""Listing a space's statements, and what a user can say of one: pin it, dismiss it, or keep it in force."""

from typing import Any

import numpy as np

from fieldmem_core.errors import NotFoundError
from fieldmem_core.recall.candidates import read_statements
from fieldmem_core.recall.scores import top
from fieldmem_core.recall.statements import held
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import View
from fieldmem_core.store.tables import statements
from fieldmem_core.store.tables.statements import Mark
from fieldmem_core.values import checks
from fieldmem_core.values.statements import LASTS, Statement, parse_statement_id


def listing(space: SpaceHandle, limit: int | None) -> list[Statement]:
    read_statements(space)
    with space.view() as view:
        current = _current(view)
        table = current.statements
        is_marked = table["pinned"] | table["dismissed"]
        listed = current.exists & ((table["lasting"] >= LASTS) | is_marked | current.superseded)
        listed[current.edges.new] = True
        newest = top(view.index["at"][current.slots], listed, limit or max(len(table), 1), table["record"])
        return [each.statement for each in held.load(view, current, newest.tolist()).values()]


def names_statement(space: SpaceHandle, id: str) -> bool:
    """A memory's own id may look like a statement's, and then it is the memory's."""
    if not isinstance(id, str) or parse_statement_id(id) is None:
        return False
    with space.read() as snapshot:
        return not snapshot.by_id([id])


def pin(space: SpaceHandle, id: str) -> None:
    _mark(space, id, pinned=True, dismissed=False)


def unpin(space: SpaceHandle, id: str) -> None:
    _mark(space, id, pinned=False)


def dismiss(space: SpaceHandle, id: str) -> None:
    _mark(space, id, pinned=False, dismissed=True)


def undo(space: SpaceHandle, id: str) -> None:
    """A dismissal first; and else all that has replaced it so far. What is said from now on still can."""
    with space.view() as view:
        position = _position(view, id)
        table = view.index.statements
        is_dismissed = table["dismissed"][position]
        times = view.index["at"][table["slot"][[position, *table.edges.new[table.edges.old == position]]]]
    if is_dismissed:
        _mark(space, id, dismissed=False)
    else:
        _mark(space, id, kept_until=int(times.max()))


def _mark(space: SpaceHandle, id: str, **changes: Any) -> None:
    with space.view():
        pass  # loads a cold space now, so that no writer waits for that
    with space.write(create=False) as tx, space.view() as view:
        position = _position(view, id)
        table = view.index.statements
        new = Mark(int(table["record"][position]), int(table["place"][position]))
        old = next((mark for mark in statements.marks(tx.db, tx.key) if mark[:2] == new[:2]), new)
        statements.set_mark(tx.db, tx.row, old._replace(**changes))


def _current(view: View) -> Current:
    return Current(view.index, view.index.visible(view.now, deep=False))


def _position(view: View, id: str) -> int:
    source, place = parse_statement_id(checks.text(id, "id")) or ("", 0)
    row = view.by_id([source]).get(source)
    table = view.index.statements
    found = np.flatnonzero(
        table["live"] & (table["record"] == (row.key if row else 0)) & (table["place"] == place)
    )
    if not len(found):
        raise NotFoundError(f"There is no statement with the id {id!r} in this space.")
    return int(found[0])
