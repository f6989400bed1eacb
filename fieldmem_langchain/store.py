"""LangGraph's key-value store, kept in one space."""

import asyncio
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress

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

from fieldmem_core import ConfigError, InputError, NotFoundError, Record
from fieldmem_core.adapting import MAX_K, Binding, MemorySource
from fieldmem_langchain import store_items as items
from fieldmem_langchain.store_filters import Test, meets, value_test


class FieldStore(BaseStore):
    """A durable `BaseStore` with semantic search. It reaches only what was put through it.

    An outage always raises, since a graph would take an empty answer for a missing item.

    Args:
        memory: A `FieldMemory`, a folder or a config file.
        space: Holds the items of every namespace.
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
        fields: Sequence[str] = ("$",),
        default_ttl: float | None = None,
        refresh_on_read: bool = True,
    ) -> None:
        if isinstance(fields, str):
            raise ConfigError(f"fields must be a list of paths, such as [{fields!r}].")
        self._space = Binding(memory, space=space).space()
        self._fields = tuple(fields)
        self._lock = threading.Lock()  # keeps a refresh or a sweep from hitting a newer value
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

    def sweep_ttl(self) -> int:
        """Delete the expired items, which until then are only hidden. Returns how many went."""
        with self._lock:
            records = self._space.records(None, metadata=items.under(()), deep=True)
            return sum(self._space.forget(record.id) for record in records if self._expired(record))

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            return self._get(op)
        if not isinstance(op, SearchOp | ListNamespacesOp):
            raise InputError(f"A store takes LangGraph's operations, not {type(op).__name__}.")
        if op.limit < 0 or op.offset < 0:
            raise InputError(f"limit and offset cannot be negative; they are {op.limit} and {op.offset}.")
        return self._search(op) if isinstance(op, SearchOp) else self._namespaces(op)

    def _get(self, op: GetOp) -> Item | None:
        record = self._alive(items.record_id(op.namespace, op.key))
        if record and op.refresh_ttl:
            self._refresh(record)
        return items.to_item(record) if record else None

    def _put(self, op: PutOp) -> None:
        id = items.record_id(op.namespace, op.key)
        with self._lock:
            if op.value is None:
                self._space.forget(id)
                return
            old = self._alive(id)
            created = items.to_item(old).created_at.isoformat() if old else None
            text, metadata = items.to_content(op, self._fields, created)
            self._space.replace(id, text, metadata=metadata, ttl=_seconds(op.ttl))

    def _search(self, op: SearchOp) -> list[SearchItem]:
        test, end = value_test(op.filter or {}), op.offset + op.limit
        found = self._ranked(op, op.query, test, end) if op.query and op.query.strip() and end else []
        if len(found) < end:  # what is not indexed follows, without a score
            listed = self._space.records(
                None if op.filter else end, metadata=items.under(op.namespace_prefix)
            )
            ranked = {record.id for record in found}
            found += _passing([record for record in listed if record.id not in ranked], test)
        page = found[op.offset : end]
        if op.refresh_ttl:
            for record in page:
                self._refresh(record)
        return [items.to_search_item(record) for record in page]

    def _ranked(self, op: SearchOp, query: str, test: Test, wanted: int) -> list[Record]:
        """The filter is tried on the hits, so ask for more until enough of them pass."""
        metadata, k = items.under(op.namespace_prefix) | items.INDEXED, min(wanted, MAX_K)
        while True:
            hits = self._space.recall(query, k, metadata=metadata)
            found = _passing(hits, test)
            if len(found) >= wanted or len(hits) < k or k == MAX_K:
                return found
            k = min(k * 8, MAX_K)

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        every = {items.to_item(r).namespace for r in self._space.records(None, metadata=items.under(()))}
        met = {
            name[: op.max_depth] for name in every if all(meets(name, c) for c in op.match_conditions or ())
        }
        return sorted(met)[op.offset : op.offset + op.limit]

    def _alive(self, id: str) -> Record | None:
        record = self._space.get(id)
        return None if record is None or record.archived or self._expired(record) else record

    def _expired(self, record: Record) -> bool:
        return record.expires is not None and record.expires <= self._space.now()

    def _refresh(self, record: Record) -> None:
        if (ttl := _seconds(items.ttl_minutes(record))) is None:
            return
        # An item that was overwritten or deleted since the read has nothing left to refresh.
        with self._lock, suppress(NotFoundError):
            if (current := self._alive(record.id)) and current.metadata == record.metadata:
                self._space.update(record.id, ttl=ttl)


def _passing(records: Sequence[Record], test: Test) -> list[Record]:
    return [record for record in records if test(items.to_item(record).value)]


def _seconds(minutes: float | None) -> float | None:
    if minutes is None:
        return None
    if isinstance(minutes, bool) or not isinstance(minutes, int | float) or not minutes > 0:
        raise InputError(f"ttl must be a positive number of minutes, not {minutes!r}.")
    return minutes * 60
