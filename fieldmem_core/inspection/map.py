"""A space as a map, and the links of one memory. Neither changes what is remembered."""

import logging
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from fieldmem_core.errors import ModelError
from fieldmem_core.field import standing
from fieldmem_core.index.cache import View
from fieldmem_core.index.sittings import NONE
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.inspection import tsne as layout
from fieldmem_core.memories.write import require
from fieldmem_core.recall.pipeline import search
from fieldmem_core.recall.request import Request
from fieldmem_core.retention import standing_field as evolution
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.store.tables import map_rows as mapping
from fieldmem_core.store.tables import records, spaces
from fieldmem_core.values import checks
from fieldmem_core.values.arrays import Floats, Ints
from fieldmem_core.values.records import Hit, Link, Point

log = logging.getLogger("fieldmem")

SAMPLE = 2000
_LANDMARKS = 400
_LIT = 30  # memories; the hits are the first of them
_OPENING = 160  # characters
_STALE = 0.2  # the share of a space that may come or go before it is laid out afresh

# By kind of link: what the other memory is to the source, and to the target.
_RELATIONS = {
    records.FED: ("fed into", "fed by"),
    records.EVIDENCE: ("evidence for", "rests on"),
    records.SEEN: ("read for", "written from"),
    records.COPY: ("duplicate", "merged into"),
}


class Contents(NamedTuple):
    points: list[Point]
    hits: list[Hit]
    total: int


class _Landmarks(NamedTuple):
    slots: Ints
    size: int  # of the space, when they were chosen
    places: dict[int, Floats]  # by slot; theirs, and those of all that was placed since


_landmarks: WeakKeyDictionary[SpaceIndex, _Landmarks] = WeakKeyDictionary()


def links(engine: Engine, space: str, id: str) -> list[Link]:
    with engine.cache.view(space) as view:
        if view is None:
            with engine.database.read() as db:
                require(db, spaces.find(db, space), id)
            return []
        row, index = require(view.db, view.space, id), view.arrays
        turns = {side: index[side][index.slots[row.key]] for side in ("before", "after")}
        ends = [(side, int(index["key"][slot])) for side, slot in turns.items() if slot != NONE]
        if row.successor and row.archived != records.MERGED:
            ends.append(("replaced by", row.successor))
        older = records.predecessors(view.db, [row.key])
        ends += [("replaces", each.key) for each in older if each.archived != records.MERGED]
        stored = mapping.linked(view.db, row.key)
        ends += [(_RELATIONS[kind][not is_source], key) for kind, is_source, key in stored]
        rows = records.by_key(view.db, [key for _, key in ends])
    # A link may lead into another space, which is not this one's to show.
    return [
        Link(relation, records.to_record(records.as_mapping(rows[key]), space))
        for relation, key in ends
        if key in rows and rows[key].space == row.space
    ]


def points(engine: Engine, space: str, request: Request | None, now: checks.When | None) -> Contents:
    moment = engine.clock_of(space, now)[0]
    _embed_pending(engine, space)
    lit: list[Hit] = []
    if request:
        deeper = replace(request, k=max(request.k, _LIT), filters={"as_of": now})
        lit = search(engine, [space], deeper)
    with engine.cache.view(space) as view:
        if view is None:
            return Contents([], [], 0)
        index = view.arrays
        lit = [hit for hit in lit if hit._key in index.slots]  # one may have been forgotten meanwhile
        brightest = max((hit._share for hit in lit), default=0) or 1
        light = {index.slots[hit._key]: (hit._share / brightest) ** 0.5 for hit in lit}
        own = np.flatnonzero(index["live"] & index.own & ~index["merged"])
        sample = _sample(index, own, SAMPLE)
        slots = np.union1d(sample[index["at"][sample] <= moment], np.array(list(light), np.int64))
        places, field = _places(view, own, slots), _standing(engine, view, moment)
        keys, names = index["key"][slots].tolist(), [space, *(source.name for source in index.sources)]
        texts = mapping.openings(view.db, keys, _OPENING)
        found = [
            Point(
                id=texts[key][0],
                space=names[index["origin"][slot]],
                text=texts[key][1],
                at=checks.to_datetime(int(index["at"][slot])),
                x=float(x),
                y=float(y),
                amplitude=float(field[slot]),
                light=light.get(slot, 0.0),
            )
            for slot, key, (x, y) in zip(slots.tolist(), keys, places, strict=True)
        ]
        total = int(np.count_nonzero(index["at"][own] <= moment))
    return Contents(found, lit[: request.k] if request else [], total)


def _embed_pending(engine: Engine, space: str) -> None:
    with engine.cache.view(space) as view:
        key = view.space.key if view and view.arrays.pending().any() else None
    if key is not None and not engine.is_importing(space):
        try:
            engine.embedding.drain(key)
        except ModelError as error:
            log.warning("What could not be embedded lies along the map's lower edge. %s", error)


def _sample(index: SpaceIndex, slots: Ints, most: int) -> Ints:
    """Chosen by a hash of the key, so that a new memory changes the sample by one at most."""
    mixed = index["key"][slots].astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    chosen = slots[np.argsort(mixed)[:most]]
    return chosen[np.argsort(index["key"][chosen])]  # the order of slots differs between processes


def _places(view: View, own: Ints, slots: Ints) -> list[Floats]:
    """A place, once given, is kept, so that the map holds still while it is being looked at."""
    index = view.arrays

    def vectors(chosen: Ints) -> Floats:
        return mapping.first_vectors(view.db, index["key"][chosen].tolist(), index.dimensions)

    embedded, marks = own[index["embedded"][own]], _landmarks.get(index)
    if (
        marks is None
        or abs(len(embedded) - marks.size) > _STALE * marks.size
        or np.count_nonzero(~index["live"][marks.slots]) > _STALE * len(marks.slots)
    ):
        chosen = _sample(index, embedded, _LANDMARKS)
        arranged = dict(zip(chosen.tolist(), layout.arrange(vectors(chosen)), strict=True))
        marks = _landmarks[index] = _Landmarks(chosen, len(embedded), arranged)
    new = np.array([s for s in slots.tolist() if s not in marks.places and index["embedded"][s]], np.int64)
    if len(new):
        nudge = layout.scatter(index["key"][new])  # or like memories would hide one another
        if len(guides := marks.slots[index["live"][marks.slots]]):
            known = np.array([marks.places[slot] for slot in guides.tolist()])
            found = layout.among(vectors(new), vectors(guides), known) + 0.015 * nudge
        else:
            found = 0.5 + 0.4 * nudge
        marks.places.update(zip(new.tolist(), found, strict=True))
    edge = layout.scatter(index["key"][slots]) * (0.45, 0.005) + (0.5, 0.01)
    return [marks.places.get(slot, fallback) for slot, fallback in zip(slots.tolist(), edge, strict=True)]


def _standing(engine: Engine, view: View, now: int) -> Floats:
    """The field by slot. Before its stored state, it is replayed from the writes."""
    index = view.arrays
    if view.space.evolved is None or view.space.evolved <= now:
        state, slots = evolution.at_time(view.db, index, now, engine.settings)
        field = np.zeros(len(index))
        field[slots] = state.field
        return field
    said = index["live"] & index.own & (index["at"] <= now)
    # The log of uses is gone by now, so a memory's uses count together, at the last of them.
    written, used = (
        np.flatnonzero(said),
        np.flatnonzero(said & (index["use"] > 0) & (index["used_at"] <= now)),
    )
    days = (np.concatenate((index["at"][written], index["used_at"][used])) - now) / checks.DAY
    amounts = np.concatenate((index["importance"][written], index["use"][used]))
    injections = standing.Injections(np.concatenate((written, used)), days, amounts, amounts)
    neighbours = np.stack((index["before"], index["after"]))
    neighbours[~said[neighbours] | ~said] = NONE
    start = standing.State(float(days.min(initial=0)), np.zeros(len(index)), np.zeros(len(index)))
    dynamics = evolution.dynamics(engine.settings)
    return standing.advance(neighbours, start, injections, 0, dynamics, standing.on_numpy).field
