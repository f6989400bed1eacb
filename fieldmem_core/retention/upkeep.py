"""Counting uses, evolving the field, and archiving what fades or does not fit."""

import logging
from collections.abc import Sequence
from functools import partial

from fieldmem_core.errors import ModelError
from fieldmem_core.retention import eviction, importance, standing_field
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import fields, records
from fieldmem_core.store.tables.outbox import Step
from fieldmem_core.store.tables.records import Archived, RecordRow
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import references
from fieldmem_core.values.records import Activation

log = logging.getLogger("fieldmem")

_RATED_AT_ONCE = 20


def reinforce(space: SpaceHandle, used: object, now: checks.When | None) -> int:
    # Another space's memories are only ever read.
    ids = [each.id for each in references(used, "used", space.name) if each.space == space.name]
    with space.write(now, create=False) as tx:
        rows = list(tx.by_id(ids).values())
        note_uses(tx, rows)
    return len(rows)


def note_uses(tx: Transaction, rows: Sequence[RecordRow]) -> None:
    if not rows:
        return
    keys = [row.key for row in rows]
    records.count_use(tx.db, tx.row, keys, standing_field.USE, tx.now)
    fields.log_uses(tx.db, tx.key, keys, tx.now)
    # Reading the field needs no stored state; this only keeps the log of uses short.
    if _is_due(tx.row, tx.now):
        space = SpaceHandle(tx.store, tx.name)
        tx.store.worker.later(tx.name, partial(evolve, space, checks.to_datetime(tx.now)))


def after_write(tx: Transaction, unrated: Sequence[RecordRow] = ()) -> None:
    """Once the write is stored, rate the new memories that came without an importance, and make room."""
    space = SpaceHandle(tx.store, tx.name)
    settings = space.settings
    if settings.importance == "llm" and unrated:
        tx.after_commit(partial(_rate, space, unrated))
    if capacity := tx.row.capacity or settings.capacity:
        tx.after_commit(partial(_keep_within, space, capacity))
    elif settings.fade_below and _is_due(tx.row, tx.now):
        tx.store.worker.later(tx.name, partial(evolve, space, None))


def may_change_new_memories(tx: Transaction) -> bool:
    """Whether `after_write` may rate or archive what this transaction stores."""
    settings = tx.store.settings
    return settings.importance == "llm" or bool(tx.row.capacity or settings.capacity)


def evolve(space: SpaceHandle, now: checks.When | None, *, may_use_jax: bool = False) -> int:
    """Store the field as it is at `now`, and archive what has faded or does not fit. Returns how many."""
    with space.view():
        pass  # loads a cold space now, so that no writer waits for that
    # Under the write lock, so that no use can slip in between reading the log and clearing it.
    with space.write(create=False) as tx, space.view(now) as view:
        if not tx.row.exists:
            return 0
        state, slots = standing_field.current(view, may_use_jax=may_use_jax and not space.store.forked)
        fields.write(tx.db, tx.key, state)
        capacity = tx.row.capacity or space.settings.capacity
        leaving = eviction.fading(
            view.index, slots, state.field, state.at, capacity, space.settings.fade_below
        )
        records.change(tx.db, tx.row, view.index["key"][leaving].tolist(), archived=Archived.FADED)
    return len(leaving)


def activations(space: SpaceHandle, now: checks.When | None) -> dict[str, Activation]:
    with space.view(now) as view:
        if not view.row.exists:
            return {}
        state, _ = standing_field.current(view)
        ids = records.ids_by_key(view.db, view.key)
    values = zip(state.keys.tolist(), state.field.tolist(), state.mask.tolist(), strict=True)
    return {ids[key]: Activation(amplitude, mask) for key, amplitude, mask in values}


def _is_due(space: SpaceRow, now: int) -> bool:
    return space.evolved is None or abs(now - space.evolved) > checks.DAY


def _keep_within(space: SpaceHandle, capacity: int) -> None:
    with space.read() as snapshot:
        if records.count(snapshot.db, snapshot.key, snapshot.now) <= capacity:
            return
    try:  # whether a new memory holds an allergy, or is on a topic in use, shows only in its vector
        space.store.embed_queue.drain(snapshot.key)
        space.store.statement_queue.drain(Step.READ, snapshot.key)
    except ModelError as error:
        log.warning("Choosing what to archive without the newest vectors. %s", error)
    evolve(space, None)


def _rate(space: SpaceHandle, rows: Sequence[RecordRow]) -> None:
    for part in batches(rows, _RATED_AT_ONCE):
        try:
            assert space.store.llm is not None
            ratings = importance.by_llm(space.store.llm, [row.text for row in part])
        except ModelError as error:
            log.warning("Importance is judged from the text instead. %s", error)
            return
        with space.write(create=False) as tx:
            for row, rating in zip(part, ratings, strict=True):
                tx.change([row], importance=rating)
