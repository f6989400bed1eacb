"""What time and use do to a space: reinforcing, evolving the field, and archiving what fades."""

import logging
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from fieldmem_core.errors import InputError, ModelError
from fieldmem_core.retention import eviction as retention
from fieldmem_core.retention import importance
from fieldmem_core.retention import standing_field as evolution
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import fields, records, spaces
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values import checks
from fieldmem_core.values.records import Activation, Record

log = logging.getLogger("fieldmem")

_RATED_AT_ONCE = 20


def reinforce(engine: Engine, space: str, used: Iterable[Record | str], now: checks.When | None) -> int:
    if isinstance(used, str) or not isinstance(used, Iterable):
        raise InputError("reinforce takes a list of hits or ids.")
    # Another space's memories are only ever read.
    own = (each for each in used if not isinstance(each, Record) or each.space == space)
    ids = [checks.name(each.id if isinstance(each, Record) else each, "id") for each in own]
    with engine.database.write(space) as db:
        if (row := spaces.find(db, space)) is None:
            return 0
        keys = [found.key for found in records.by_id(db, row.key, ids).values()]
        note_uses(engine, db, space, spaces.advance(db, space), keys, engine.now(row, now))
    return len(keys)


def note_uses(
    engine: Engine, db: Connection, name: str, space: SpaceRow, keys: Sequence[int], now: int
) -> None:
    if keys:
        records.use(db, space, keys, evolution.USE, now)
        fields.log_uses(db, space.key, keys, now)
        # Reading the field needs no stored state; this only keeps the log of uses short.
        if space.evolved is None or now - space.evolved > checks.DAY:
            engine.later(name, lambda: evolve(engine, name, checks.to_datetime(now)))


def after_write(engine: Engine, name: str, space: SpaceRow, unrated: Sequence[str]) -> None:
    """`unrated` are the ids of new memories whose importance the caller left open."""
    engine.written()
    if engine.settings.importance == "llm" and unrated:
        _rate(engine, name, space.key, unrated)
    if capacity := space.capacity or engine.settings.capacity:
        with engine.database.read() as db:
            full = records.count(db, space.key, engine.now(space)) > capacity
        if full:
            _embed_if_in_use(engine, name)
            evolve(engine, name, None)
    elif engine.settings.fade_below and engine.now(space) - (space.evolved or 0) > checks.DAY:
        engine.later(name, lambda: evolve(engine, name, None))


def evolve(engine: Engine, name: str, now: checks.When | None, *, may_use_jax: bool = False) -> int:
    """Store the field as it is at `now`, and archive what has faded or does not fit. Returns how many."""
    # Under the write lock, so that no use can slip in between reading the log and clearing it.
    with engine.database.write(name) as db, engine.cache.view(name) as view:
        if view is None:
            return 0
        moment, index, settings = engine.now(view.space, now), view.arrays, engine.settings
        state, slots = evolution.at_time(
            db, index, moment, settings, may_use_jax=may_use_jax and not engine.forked
        )
        fields.write(db, index.key, state)
        capacity = view.space.capacity or settings.capacity
        leaving = retention.fading(index, slots, state.field, state.at, capacity, settings.fade_below)
        if len(leaving):
            records.change(
                db, spaces.advance(db, name), index["key"][leaving].tolist(), archived=records.FADED
            )
        return len(leaving)


def activations(engine: Engine, name: str, now: checks.When | None) -> dict[str, Activation]:
    with engine.cache.view(name) as view:
        if view is None:
            return {}
        state, _ = evolution.at_time(view.db, view.arrays, engine.now(view.space, now), engine.settings)
        ids = records.ids_by_key(view.db, view.space.key)
    values = zip(state.keys.tolist(), state.field.tolist(), state.mask.tolist(), strict=True)
    return {ids[key]: Activation(amplitude, mask) for key, amplitude, mask in values}


def _embed_if_in_use(engine: Engine, name: str) -> None:
    """Whether a new memory is on a topic in use shows only in its vector."""
    with engine.cache.view(name) as view:
        key = view.space.key if view and view.arrays["use"].any() else None
    if key is not None:
        try:
            engine.embedding.drain(key)
        except ModelError as error:
            log.warning("Choosing what to archive without the newest vectors. %s", error)


def _rate(engine: Engine, name: str, space: int, ids: Sequence[str]) -> None:
    for part in batches(ids, _RATED_AT_ONCE):
        with engine.database.read() as db:
            rows = list(records.by_id(db, space, part).values())
        try:
            ratings = importance.by_llm(engine.settings.llm, [row.text for row in rows])
        except ModelError as error:
            log.warning("Importance is judged from the text instead. %s", error)
            return
        with engine.database.write(name) as db:
            changed = spaces.advance(db, name)
            for row, rating in zip(rows, ratings, strict=True):
                records.change(db, changed, [row.key], importance=rating)
