"""A space as a map."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from fieldmem_core.errors import ModelError
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.inspection import tsne
from fieldmem_core.recall.pipeline import search
from fieldmem_core.recall.request import Request
from fieldmem_core.retention import standing_field
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import View
from fieldmem_core.store.sql.database import batches
from fieldmem_core.store.tables import outbox
from fieldmem_core.values import checks
from fieldmem_core.values.arrays import Floats, Ints
from fieldmem_core.values.records import Hit, Point

log = logging.getLogger("fieldmem")

SAMPLE = 2000  # memories that are shown of a large space
_LANDMARKS = 400  # memories that are laid out by t-SNE; the others are placed among them
_LIT = 30  # memories; the hits are the first of them
_OPENING = 160  # characters
_READ_AT_ONCE = 100  # memories, which may be long
_STALE = 0.2  # the share of a space that may come or go before it is laid out afresh


class Contents(NamedTuple):
    points: list[Point]
    hits: list[Hit]
    total: int


class _Layout(NamedTuple):
    landmarks: Ints
    size: int
    """Of the space, when they were chosen."""
    places: dict[int, Floats]
    """By slot: theirs, and those of all that was placed since."""


_layouts: WeakKeyDictionary[SpaceIndex, _Layout] = WeakKeyDictionary()


def contents(
    space: SpaceHandle, request: Request | None, now: checks.When | None, also: Sequence[Hit] = ()
) -> Contents:
    """The hits in `also` get a point, whether or not the request lights them."""
    moment = checks.to_datetime(space.clock(now).now)
    _embed_pending(space)
    lit = search(space, replace(request, k=max(request.k, _LIT), filters={"as_of": now})) if request else []
    with space.view(moment) as view:
        found = laid_out(view, lit, also)
    return found._replace(hits=found.hits[: request.k] if request else [])


def laid_out(view: View, lit: Sequence[Hit] = (), also: Sequence[Hit] = ()) -> Contents:
    if not view.row.exists:
        return Contents([], [], 0)
    index = view.index
    hits = [hit for hit in lit if hit._key in index.slots]  # one may have been forgotten meanwhile
    brightest = max((hit._share for hit in hits), default=0) or 1
    light = {index.slots[hit._key]: (hit._share / brightest) ** 0.5 for hit in hits}
    own = np.flatnonzero(index["live"] & index.own & ~index["merged"])
    sample = own[sampled(index["key"][own], SAMPLE)]
    named = index.slots.held(hit._key for hit in (*hits, *also))
    slots = np.union1d(sample[index["at"][sample] <= view.now], named)
    points = _points(view, slots, _places(view, own, slots), light)
    return Contents(points, hits, int(np.count_nonzero(index["at"][own] <= view.now)))


def _points(view: View, slots: Ints, places: list[Floats], light: dict[int, float]) -> list[Point]:
    index = view.index
    amplitudes = standing_field.amplitudes(view)
    keys = index["key"][slots].tolist()
    openings: dict[int, tuple[str, str]] = {}  # the id and the start of the text
    for part in batches(keys, _READ_AT_ONCE):
        openings |= {key: (row.id, row.text[:_OPENING]) for key, row in view.by_key(part).items()}
    names = [view.name, *(source.name for source in index.sources)]
    return [
        Point(
            id=openings[key][0],
            space=names[index["origin"][slot]],
            text=openings[key][1],
            at=checks.to_datetime(int(index["at"][slot])),
            x=float(x),
            y=float(y),
            amplitude=float(amplitudes[slot]),
            light=light.get(slot, 0.0),
        )
        for slot, key, (x, y) in zip(slots.tolist(), keys, places, strict=True)
    ]


def _embed_pending(space: SpaceHandle) -> None:
    with space.view() as view:
        is_behind = view.index.pending().any()
    if is_behind and not space.is_importing():
        try:
            space.store.embed_queue.drain(view.key)
        except ModelError as error:
            log.warning("What could not be embedded lies along the map's lower edge. %s", error)


def sampled(keys: Ints, most: int) -> Ints:
    """Places in `keys`, chosen by a hash, so that a new memory changes the sample by one at most."""
    hashes = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    chosen = np.argsort(hashes)[:most]
    return chosen[np.argsort(keys[chosen])]  # the order of slots differs between processes


def _places(view: View, own: Ints, slots: Ints) -> list[Floats]:
    """A place, once given, is kept, so that the map holds still while it is being looked at."""
    index = view.index
    layout = _layout(view, own[index["embedded"][own]])
    new = np.array(
        [slot for slot in slots.tolist() if slot not in layout.places and index["embedded"][slot]], np.int64
    )
    if len(new):
        nudge = tsne.scatter(index["key"][new])  # or like memories would hide one another
        guides = layout.landmarks[index["live"][layout.landmarks]]
        found = 0.5 + 0.4 * nudge
        if len(guides):
            known = np.array([layout.places[slot] for slot in guides.tolist()])
            found = tsne.among(_vectors(view, new), _vectors(view, guides), known) + 0.015 * nudge
        layout.places.update(zip(new.tolist(), found, strict=True))
    lower_edge = tsne.scatter(index["key"][slots]) * (0.45, 0.005) + (0.5, 0.01)
    return [layout.places.get(slot, edge) for slot, edge in zip(slots.tolist(), lower_edge, strict=True)]


def _layout(view: View, embedded: Ints) -> _Layout:
    index = view.index
    layout = _layouts.get(index)
    if (
        layout is None
        or abs(len(embedded) - layout.size) > _STALE * layout.size
        or np.count_nonzero(~index["live"][layout.landmarks]) > _STALE * len(layout.landmarks)
    ):
        landmarks = embedded[sampled(index["key"][embedded], _LANDMARKS)]
        places = dict(zip(landmarks.tolist(), tsne.arrange(_vectors(view, landmarks)), strict=True))
        layout = _layouts[index] = _Layout(landmarks, len(embedded), places)
    return layout


def _vectors(view: View, slots: Ints) -> Floats:
    """Of the first chunks of embedded memories."""
    keys = view.index["key"][slots].tolist()
    found = outbox.first_vectors(view.db, keys, view.index.dimensions)
    return np.array([found[key] for key in keys], np.float32).reshape(len(keys), view.index.dimensions)
