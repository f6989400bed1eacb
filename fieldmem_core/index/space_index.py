"""One space as arrays, a slot for each record. It holds no text.

The records of coupled spaces have slots too, as shadow nodes, and are ranked together with its own.
"""

from collections.abc import Sequence
from itertools import compress
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fieldmem_core.index import sittings
from fieldmem_core.index.buffers import Codes, GrowableArray
from fieldmem_core.index.postings import Postings
from fieldmem_core.index.repairs import RepairIndex
from fieldmem_core.index.sittings import NONE
from fieldmem_core.index.sketch import Sketches
from fieldmem_core.index.slots import Slots
from fieldmem_core.index.statements import StatementIndex
from fieldmem_core.index.vectors import Vectors, split
from fieldmem_core.store.tables.changes import Columns
from fieldmem_core.store.tables.couplings import Source
from fieldmem_core.store.tables.records import Archived
from fieldmem_core.text.terms import words
from fieldmem_core.text.traits import TRAITS
from fieldmem_core.values import roles
from fieldmem_core.values.arrays import STORED_FLOAT, Floats, Ints, Mask

NEVER = np.iinfo(np.int64).max

Coded = Literal["role", "speaker", "thread", "layer"]
CODED: tuple[Coded, ...] = ("role", "speaker", "thread", "layer")
"""The columns that hold a small integer for a string."""

_COLUMNS: dict[str, type] = {
    "key": np.int64,
    "revision": np.int32,
    "live": np.bool_,  # a slot dies when its record is removed or revised
    "origin": np.int32,  # 0 for the space's own records; else which of its sources, from 1
    **dict.fromkeys(CODED, np.int32),
    "assistant": np.bool_,
    "reply": np.bool_,  # the assistant said it in a chat, and did not note it down with a tool
    "person": np.bool_,  # a person said it, and no model has rewritten it
    "on_trial": np.bool_,  # it has a weight, and is not verified
    "procedure": np.bool_,  # an episode or a skill
    "at": np.int64,
    "expires": np.int64,  # or NEVER
    "archived": np.bool_,
    "merged": np.bool_,
    "pinned": np.bool_,
    "private": np.bool_,
    "embedded": np.bool_,
    "successor": np.int64,  # a record's key, or 0
    "importance": np.float32,
    "weight": np.float32,
    "use": np.float32,
    "used_at": np.int64,
    "conversation": np.int32,  # one for each thread of each origin; NONE for a document
    "before": np.int64,  # the slot of the turn before, or NONE
    "after": np.int64,
    "sitting": np.int64,  # the slot of its sitting's first turn
    "sitting_length": np.float32,  # in words, at the sitting's first turn
}
_FEW_NEW = 64  # slots; more are quicker to link by sorting all


class Room(NamedTuple):
    """What a space's vectors may take in memory."""

    vectors: int = 0
    """With more, Chroma picks the candidates."""
    nbytes: float = 0
    chroma_is_apart: bool = False
    """It is a server. An embedded one would load all vectors into this process."""


class SpaceIndex:
    def __init__(self, key: int, room: Room, sources: Sequence[Source] = (), expected: int = 0) -> None:
        self.key = key
        self.sources = tuple(sources)
        """The coupled spaces."""
        self.versions = [0] * (1 + len(sources))  # by origin
        self.changes = 0
        self.remembered: tuple[Any, Any] | None = None
        """What a reader has worked out from the arrays, with what it was for. Any change drops it."""
        self.slots = Slots()
        self.codes = {name: Codes() for name in CODED}
        self.speakers_by_word: dict[str, set[int]] = {}
        """The codes of speakers, by the first word of their name. Some may have no record left."""
        self.postings = Postings(expected)
        self.repairs = RepairIndex()
        self.statements = StatementIndex()
        self.traits = GrowableArray(TRAITS, expected=expected)
        self.vectors: Vectors | None = None
        """None while there are none, and once there are too many to hold."""
        self.sketches: Sketches | None = None
        """In place of the vectors, where there is no room for those here or in Chroma."""
        self.dimensions = 0
        self._room = room
        self._expected = expected  # so that loading need not copy the arrays as they grow
        self._columns = {name: GrowableArray(dtype, expected=expected) for name, dtype in _COLUMNS.items()}
        self._last_turn: dict[int, int] = {}  # by conversation
        self._linked = 0  # slots before this one have their neighbours
        self.lost_a_slot = False
        """Since the last `settle`."""

    def __len__(self) -> int:
        return len(self._columns["key"])

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column].values

    @property
    def nbytes(self) -> int:
        vectors = sum(each.nbytes for each in (self.vectors, self.sketches) if each is not None)
        columns = sum(column.nbytes for column in self._columns.values()) + self.traits.nbytes
        names = sum(codes.nbytes for codes in self.codes.values()) + self.slots.nbytes
        return (
            4096
            + columns
            + names
            + self.postings.nbytes
            + self.repairs.nbytes
            + self.statements.nbytes
            + vectors
        )

    @property
    def worn(self) -> bool:
        """Most slots are dead, so that loading afresh would pay."""
        return len(self) > 2 * len(self.slots) + 64

    @property
    def own(self) -> Mask:
        mask: Mask = self["origin"] == 0
        return mask

    @property
    def reads_vectors(self) -> bool:
        return self.vectors is not None or self.sketches is not None

    def expect_vectors(self, dimensions: int) -> None:
        """Decide how they are held, once the store has any."""
        if self.dimensions or not dimensions:
            return
        self.dimensions = dimensions
        fits = self._has_bytes_for(self._expected)
        if fits and self._expected <= self._room.vectors:
            self.vectors = Vectors(dimensions, self._expected)
        elif not fits and not self._room.chroma_is_apart:
            self.sketches = Sketches()

    def space_keys(self) -> list[int]:
        return [self.key, *(source.key for source in self.sources)]

    def pending(self) -> Mask:
        """The records that have no vector yet."""
        mask: Mask = self["live"] & ~self["embedded"]
        return mask

    def visible(self, now: int, deep: bool) -> Mask:
        """What a source has let go stays out of reach, however deep the search."""
        kept = ~self["archived"] & (self["expires"] > now)
        if deep:
            kept |= self.own
        mask: Mask = self["live"] & kept
        return mask

    def count_names(self) -> int:
        """How many different names the speakers of the live records have."""
        speaking = np.bincount(self["speaker"][self["live"]], minlength=len(self.codes["speaker"].names))
        return sum(any(speaking[code] for code in codes) for codes in self.speakers_by_word.values())

    def trust(self, now: int, slots: Ints | slice) -> Floats:
        """1 for the space's own memories. A shadow has its source's trust, times how much of it has flowed.

        Under dφ/dt = k·(φ_source − φ) − λ·φ, beside a source that decays alike, φ / φ_source = 1 − exp(−k·t).
        """
        origin = self["origin"][slots]
        if not self.sources:
            return np.ones(len(origin))
        by_origin = [(1, 0, 0), *((source.trust, source.delay, source.since) for source in self.sources)]
        trust, delay, since = np.array(by_origin, float).T
        weights: Floats = trust[origin]
        if delay.any():
            flowing = np.maximum(now - np.maximum(self["at"][slots], since[origin]), 0)
            flowed = np.where(delay[origin] > 0, -np.expm1(-flowing / np.maximum(delay[origin], 1)), 1)
            weights = np.maximum(weights * flowed, 1e-9)
        return weights

    def remove(self, keys: Sequence[int] | Ints) -> None:
        if len(keys) and len(slots := self.slots.remove(keys)):
            self["live"][slots] = False
            self["conversation"][slots] = NONE
            self.lost_a_slot = True

    def apply(self, batch: Columns, origin: int) -> None:
        """Take in new and changed rows. Call `settle` after the last batch."""
        keys = np.array(batch["key"])
        slots = self.slots.of(keys)
        held = np.flatnonzero(slots != NONE)
        if len(held):
            revised = held[self["revision"][slots[held]] != np.array(batch["revision"])[held]]
            self.remove(keys[revised])
            slots[revised] = NONE
        new = np.flatnonzero(slots == NONE)
        slots[new] = len(self) + np.arange(len(new))
        if len(new) == len(keys):
            self._append(batch, origin)
        elif len(new):
            self._append(
                {name: [values[place] for place in new.tolist()] for name, values in batch.items()}, origin
            )
        for name in ("pinned", "private", "importance", "use", "used_at"):
            self[name][slots] = batch[name]
        verified = np.array(batch["verified"], bool)
        self["person"][slots] = verified & self._by_a_person(slots)
        self["reply"][slots] = verified & self["assistant"][slots]
        weights = _or_else(batch["weight"], -1.0)
        self["weight"][slots] = np.where(weights > 0, weights, 1)
        self["on_trial"][slots] = (weights >= 0) & ~verified
        causes = _or_else(batch["archived"], "")
        self["archived"][slots] = causes != ""
        self["merged"][slots] = causes == Archived.MERGED.value
        self["successor"][slots] = _or_else(batch["successor"], 0)
        self["expires"][slots] = np.where(self["pinned"][slots], NEVER, _or_else(batch["expires"], NEVER))
        self._put_vectors(slots, batch["data"])

    def settle(self) -> None:
        """Work out what depends on several records: the order of postings, and of conversations."""
        self.postings.settle()
        if self.lost_a_slot or len(self) - self._linked > _FEW_NEW or not self._link_newest():
            self._link_all()
        self._linked = len(self)
        self.lost_a_slot = False
        self.changes += 1
        self.remembered = None

    def _append(self, batch: Columns, origin: int) -> None:
        new = slice(len(self), None)
        self.slots.add(np.array(batch["key"]), len(self))
        for column in self._columns.values():
            column.grow(len(batch["key"]))
        for name in ("key", "at", "revision", "assistant"):
            self[name][new] = batch[name]
        self["procedure"][new] = batch["is_procedure"]
        for coded in CODED:
            self[coded][new] = self.codes[coded].assign_all(batch[coded])
        self["live"][new] = True
        self["origin"][new] = origin
        for speaker in set(batch["speaker"]):
            if speaker and roles.is_name(speaker):
                for word in words(speaker)[:1]:
                    self.speakers_by_word.setdefault(word, set()).add(self.codes["speaker"].find(speaker))
        # What has no thread and no author is a document, unrelated to the one stored before it.
        spoken = (self["thread"][new] | self["role"][new] | self["speaker"][new]) != 0
        self["conversation"][new] = np.where(spoken, self["thread"][new] * len(self.versions) + origin, NONE)
        self.traits.extend(np.frombuffer(b"".join(batch["traits"]), TRAITS))
        self.postings.extend(batch["postings"])

    def _by_a_person(self, slots: Ints) -> Mask:
        role_names, speaker_names = self.codes["role"].names, self.codes["speaker"].names
        authors, places = np.unique(
            self["role"][slots].astype(np.int64) << 32 | self["speaker"][slots], return_inverse=True
        )
        is_person = [
            roles.is_person(role_names[author >> 32], speaker_names[author % 2**32])
            for author in authors.tolist()
        ]
        found: Mask = np.array(is_person)[places]
        return found

    def _has_bytes_for(self, vectors: int) -> bool:
        return vectors * self.dimensions * STORED_FLOAT.itemsize <= self._room.nbytes

    def _put_vectors(self, slots: Ints, blobs: Sequence[Any]) -> None:
        has_arrived = ~self["embedded"][slots]
        if None in blobs:
            has_arrived &= [blob is not None for blob in blobs]
        arrived = slots[has_arrived]
        self["embedded"][arrived] = True
        if self.vectors is not None:
            self.vectors.cover(len(self))
        if not (len(arrived) and self.reads_vectors):
            return
        chunks = split(arrived, list(compress(blobs, has_arrived.tolist())), self.dimensions)
        if self.sketches is not None:
            self.sketches.put(chunks)
        elif self.vectors is not None:
            self.vectors.put(chunks)
            fits = self._has_bytes_for(len(self.vectors))
            if not fits and not self._room.chroma_is_apart:
                self.sketches = self.vectors.sketches
            if not fits or len(self.vectors) > self._room.vectors:
                self.vectors = None

    def _link_all(self) -> None:
        self["before"][:], self["after"][:], self["sitting"][:] = sittings.link(
            self["conversation"], self["at"], self["key"]
        )
        self["sitting_length"][:] = np.bincount(self["sitting"], self.postings.lengths.values, len(self))
        last = np.flatnonzero((self["after"] == NONE) & (self["conversation"] != NONE))
        self._last_turn = dict(zip(self["conversation"][last].tolist(), last.tolist(), strict=True))

    def _link_newest(self) -> bool:
        """Hang new turns on the ends of their conversations. False if one belongs further back."""
        at = self["at"]
        sitting = self["sitting"]
        for slot in range(self._linked, len(self)):
            self["before"][slot] = self["after"][slot] = NONE
            sitting[slot] = slot
            conversation = int(self["conversation"][slot])
            last = self._last_turn.get(conversation)
            if conversation != NONE and last is not None:
                if (at[slot], self["key"][slot]) < (at[last], self["key"][last]):
                    return False
                self["before"][slot] = last
                self["after"][last] = slot
                if at[slot] - at[last] <= sittings.SITTING_GAP:
                    sitting[slot] = sitting[last]
            self._last_turn[conversation] = slot
            self["sitting_length"][sitting[slot]] += self.postings.lengths.values[slot]
        return True


def _or_else(values: Sequence[Any], default: float | str) -> NDArray[Any]:
    """With `default` for None, which most such columns hold throughout."""
    if values.count(None) == len(values):
        return np.full(len(values), default)
    return np.array([default if value is None else value for value in values])
