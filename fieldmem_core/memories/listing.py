"""Listing memories, newest first: from an offset, or from a cursor."""

import re

import numpy as np

from fieldmem_core.errors import InputError
from fieldmem_core.recall.request import filtered
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import View
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.values.arguments import Filters
from fieldmem_core.values.arrays import Mask
from fieldmem_core.values.records import Page, Record

# The time and the key of a page's last memory. They still mark its place once it is forgotten.
_CURSOR = re.compile(r"(-?[0-9]{1,18})_([0-9]{1,18})")


def from_offset(space: SpaceHandle, limit: int | None, offset: int, filters: Filters) -> list[Record]:
    with space.view() as view:
        rows = _newest(view, _passing(view, filters), offset, limit)
    return [row.to_record(space.name) for row in rows]


def from_cursor(space: SpaceHandle, limit: int, cursor: object, filters: Filters) -> Page:
    with space.view() as view:
        wanted = _passing(view, filters)
        if cursor is not None:
            wanted = wanted & _older(view, cursor)
        rows = _newest(view, wanted, 0, limit)
    has_more = np.count_nonzero(wanted) > limit
    next_cursor = f"{rows[-1].at}_{rows[-1].key}" if has_more else None
    return Page([row.to_record(space.name) for row in rows], next_cursor)


def _passing(view: View, filters: Filters) -> Mask:
    return filtered(view.index, filters, view.now, view.zone, own_only=True).allowed


def _older(view: View, cursor: object) -> Mask:
    found = _CURSOR.fullmatch(cursor) if isinstance(cursor, str) else None
    if found is None:
        raise InputError("cursor must be that of an earlier page.")
    at, key = map(int, found.groups())
    index = view.index
    older: Mask = (index["at"] < at) | ((index["at"] == at) & (index["key"] < key))
    return older


def _newest(view: View, wanted: Mask, offset: int, limit: int | None) -> list[RecordRow]:
    at = view.index["at"][wanted]
    keys = view.index["key"][wanted]
    if limit and offset + limit < len(at):  # a page of a large space is not worth sorting all of it
        is_recent = at >= np.partition(at, -offset - limit)[-offset - limit]
        at = at[is_recent]
        keys = keys[is_recent]
    newest_first = keys[np.lexsort((keys, at))[::-1]]
    return list(view.by_key(newest_first[offset:][:limit].tolist()).values())
