"""LangGraph's key-value store, kept in a memory."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import TypeVar

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)

from fieldmem_core import ConfigError, Hit, InputError, NotFoundError, Record, Space
from fieldmem_core.adapting import MAX_K, Binding, MemorySource, check_shape
from fieldmem_langchain import store_items as items
from fieldmem_langchain.store_filters import Test, meets, value_test
from fieldmem_langchain.store_spaces import Found, SpaceFrom, Spaces

Listed = TypeVar("Listed")

_SWEPT_AT_ONCE = 100_000  # items
_FIRST_LIMIT = 1000


class FieldStore(BaseStore):
    """A durable `BaseStore` with semantic search. It reaches only what was put through it.

    An outage always raises, since a graph would take an empty answer for a missing item.

    Args:
        memory: A `FieldMemory`, a folder or a config file.
        space: Holds the items of every namespace that `space_from` gives no space.
        space_from: A function from a namespace to its user's space, or None. The items are then erased and
            exported with that user. All namespaces under one that has a space must have the same.
        fields: The JSON paths that are searched by meaning, unless a `put` names its own. `$` is all.
        default_ttl: Minutes that an item lives, unless a `put` says otherwise.
        refresh_on_read: Reading an item starts its time to live anew, unless the read says otherwise.
    """

    supports_ttl = True

    def __init__(
        self,
        memory: MemorySource,
        *,
        space: str = "langgraph-store",
        space_from: SpaceFrom | None = None,
        fields: Sequence[str] = ("$",),
        default_ttl: float | None = None,
        refresh_on_read: bool = True,
    ) -> None:
        if isinstance(fields, str):
            raise ConfigError(f"fields must be a list of paths, such as [{fields!r}].")
        self._spaces = Spaces(Binding(memory, space=space).memory, space, space_from)
        self._fields = tuple(fields)
        self.ttl_config = {"default_ttl": default_ttl, "refresh_on_read": refresh_on_read}

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, a batch's reads come before its writes, and the last write wins."""
        ops = list(ops)
        results = [None if isinstance(op, PutOp) else self._read(op) for op in ops]
        for put in {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}.values():
            self._put(put)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)

    def copy_from(self, store: BaseStore) -> int:
        """Copy every item of another LangGraph store, with the time of its creation. Returns how many.

        An item with the same namespace and key is overwritten. A store does not tell an item's time to live,
        so the copies have none.
        """
        count = 0
        for namespace in _all(lambda limit: store.list_namespaces(limit=limit)):
            for item in _all(partial(_search, store, namespace)):
                if item.namespace == namespace:  # a search also finds those of the namespaces under it
                    self._put(PutOp(namespace, item.key, item.value), item.created_at.isoformat())
                    count += 1
        return count

    def sweep_ttl(self) -> int:
        """Delete the expired items, which until then are only hidden. Returns how many went."""
        return sum(map(self._sweep, self._spaces.under(())))

    def _sweep(self, space: Space) -> int:
        with self._spaces.lock(space):
            now = space.now()
            records = self._spaces.own(space.records(None, metadata=items.under(()), deep=True))
            expired = [record.id for record in records if record.expires and record.expires <= now]
            for start in range(0, len(expired), _SWEPT_AT_ONCE):
                space.forget(expired[start : start + _SWEPT_AT_ONCE])
        return len(expired)

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._get(op)
        if not isinstance(op, SearchOp | ListNamespacesOp):
            raise InputError(f"A store takes LangGraph's operations, not {type(op).__name__}.")
        if op.limit < 0 or op.offset < 0:
            raise InputError(f"limit and offset cannot be negative; they are {op.limit} and {op.offset}.")
        return self._search(op) if isinstance(op, SearchOp) else self._namespaces(op)

    def _get(self, op: GetOp) -> Item | None:
        record = _alive(self._spaces.of(op.namespace), items.record_id(op.namespace, op.key))
        if record and op.refresh_ttl:
            self._refresh(record)
        return items.to_item(record) if record else None

    def _put(self, op: PutOp, created: str | None = None) -> None:
        id = items.record_id(op.namespace, op.key)
        space = self._spaces.of(op.namespace)
        with self._spaces.lock(space):
            if op.value is None:
                space.forget(id)
                return
            if not created and (old := _alive(space, id)):
                created = items.to_item(old).created_at.isoformat()
            text, metadata = items.to_content(op, self._fields, created)
            space.replace(id, text, metadata=metadata, ttl=_seconds(op.ttl))

    def _search(self, op: SearchOp) -> list[SearchItem]:
        check_shape(op.filter, "The filter")
        test, end = value_test(op.filter or {}), op.offset + op.limit
        spaces = self._spaces.under(op.namespace_prefix)
        found: list[Record] = []
        if spaces and op.query and op.query.strip() and end:
            found += self._ranked(spaces, op, op.query, test, end)
        if len(found) < end:  # what is not indexed follows, without a score
            listed = self._listed(spaces, op.namespace_prefix, None if op.filter else end)
            ranked = {record.id for record in found}
            found += _passing([record for record in listed if record.id not in ranked], test)
        page = found[op.offset : end]
        if op.refresh_ttl:
            for record in page:
                self._refresh(record)
        return [items.to_search_item(record) for record in page]

    def _ranked(
        self, spaces: Sequence[Space], op: SearchOp, query: str, test: Test, wanted: int
    ) -> list[Hit]:
        """The filter is tried on the hits, so ask for more until enough of them pass."""
        metadata, k = items.under(op.namespace_prefix) | items.INDEXED, min(wanted, MAX_K)
        names = {space.name for space in spaces}  # a coupled space's items flow in too
        while True:
            hits = spaces[0].recall(query, k, metadata=metadata, shared=names)
            found = _passing(self._spaces.own([hit for hit in hits if hit.space in names]), test)
            if len(found) >= wanted or len(hits) < k or k == MAX_K:
                return found
            k = min(k * 8, MAX_K)

    def _listed(self, spaces: Sequence[Space], prefix: tuple[str, ...], limit: int | None) -> list[Record]:
        """Newest first."""
        records = [
            record for space in spaces for record in space.records(limit, metadata=items.under(prefix))
        ]
        return sorted(self._spaces.own(records), key=lambda record: record.at, reverse=True)

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        paths = (
            condition.path for condition in op.match_conditions or () if condition.match_type == "prefix"
        )
        prefix = tuple(takewhile(lambda label: label != "*", next(paths, ())))
        every = {
            items.to_item(record).namespace
            for record in self._listed(self._spaces.under(prefix), prefix, None)
        }
        met = {
            name[: op.max_depth] for name in every if all(meets(name, c) for c in op.match_conditions or ())
        }
        return sorted(met)[op.offset : op.offset + op.limit]

    def _refresh(self, record: Record) -> None:
        if (ttl := _seconds(items.ttl_minutes(record))) is None:
            return
        space = self._spaces.of(items.to_item(record).namespace)
        # An item that was overwritten or deleted since the read has nothing left to refresh.
        with self._spaces.lock(space), suppress(NotFoundError):
            if (current := _alive(space, record.id)) and current.metadata == record.metadata:
                space.update(record.id, ttl=ttl)


def _all(first: Callable[[int], list[Listed]]) -> list[Listed]:
    """Not page by page: a store need not keep equally old items in one order from call to call."""
    limit = _FIRST_LIMIT
    while len(found := first(limit)) >= limit:
        limit *= 8
    return found


def _search(store: BaseStore, namespace: tuple[str, ...], limit: int) -> list[SearchItem]:
    return store.search(namespace, limit=limit, refresh_ttl=False)


def _alive(space: Space, id: str) -> Record | None:
    record = space.get(id)
    if record is None or record.archived or (record.expires and record.expires <= space.now()):
        return None
    return record


def _passing(records: Sequence[Found], test: Test) -> list[Found]:
    return [record for record in records if test(items.to_item(record).value)]


def _seconds(minutes: float | None) -> float | None:
    if minutes is None:
        return None
    if isinstance(minutes, bool) or not isinstance(minutes, int | float) or not minutes > 0:
        raise InputError(f"ttl must be a positive number of minutes, not {minutes!r}.")
    return minutes * 60
