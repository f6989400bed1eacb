"""One space as arrays, a slot for each record. It holds no text.

The records of coupled spaces have slots too, as shadow nodes, and are ranked together with its own.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldmem_core.index import sittings as sequence
from fieldmem_core.index.buffers import Codes, GrowableArray
from fieldmem_core.index.postings import Postings
from fieldmem_core.index.repairs import RepairIndex
from fieldmem_core.index.sittings import NONE
from fieldmem_core.index.vectors import Vectors
from fieldmem_core.store.tables.couplings import Source
from fieldmem_core.store.tables.records import MERGED
from fieldmem_core.text.terms import words
from fieldmem_core.text.traits import TRAITS
from fieldmem_core.values.arrays import Floats, Ints, Mask

NEVER = np.iinfo(np.int64).max

ASSISTANT = ("assistant", "ai")
_ROLE_NAMES = (None, "user", "human", *ASSISTANT)  # a speaker called so has no name
_CODED = ("role", "speaker", "thread", "layer")
_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("key", "at", "expires", "before", "after", "sitting", "used_at", "successor"), np.int64),
    **dict.fromkeys(("revision", "origin", "conversation", *_CODED), np.int32),
    **dict.fromkeys(("live", "archived", "merged", "pinned", "embedded", "assistant", "procedure"), np.bool_),
    **dict.fromkeys(("importance", "use", "weight"), np.float32),
    "sitting_length": np.float32,  # in words, at the sitting's first turn
}
_SLOT_BYTES = 120  # an entry in `slots`, with its two integers


class SpaceIndex:
    def __init__(self, key: int, hold_limit: int, sources: Sequence[Source] = (), expected: int = 0) -> None:
        self.key = key
        self.sources = tuple(sources)
        """The coupled spaces. A slot's origin counts them from 1; 0 is the space itself."""
        self.versions = [0] * (1 + len(sources))  # by origin
        self.changes = 0
        self.slots: dict[int, int] = {}  # by record key
        self.codes = {name: Codes() for name in _CODED}
        self.speakers_by_word: dict[str, set[int]] = {}
        self.postings = Postings()
        self.repairs = RepairIndex()
        self.traits = GrowableArray(TRAITS)
        self.vectors: Vectors | None = None
        """None while there are none, and once there are too many to hold."""
        self.dimensions = 0
        self._hold_limit = hold_limit
        self.holds_vectors = expected <= hold_limit
        self._expected = expected  # so that loading need not copy the vectors as they grow
        self._columns = {name: GrowableArray(dtype) for name, dtype in _COLUMNS.items()}
        self._last_turn: dict[int, int] = {}  # by conversation
        self._linked = 0  # slots before this one have their neighbours
        self._disturbed = False

    def __len__(self) -> int:
        return len(self._columns["key"])

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column].values

    @property
    def nbytes(self) -> int:
        vectors = 0 if self.vectors is None else self.vectors.nbytes
        columns = sum(column.nbytes for column in self._columns.values()) + self.traits.nbytes
        names = sum(codes.nbytes for codes in self.codes.values()) + _SLOT_BYTES * len(self)
        return 4096 + columns + names + self.postings.nbytes + self.repairs.nbytes + vectors

    @property
    def worn(self) -> bool:
        """Most slots are dead, so that loading afresh would pay."""
        return len(self) > 2 * len(self.slots) + 64

    @property
    def own(self) -> Mask:
        mask: Mask = self["origin"] == 0
        return mask

    def space_keys(self) -> list[int]:
        return [self.key, *(source.key for source in self.sources)]

    def pending(self) -> Mask:
        mask: Mask = self["live"] & ~self["embedded"]
        return mask

    def visible(self, now: int, deep: bool) -> Mask:
        """What a source has let go stays out of reach, however deep the search."""
        kept = ~self["archived"] & (self["expires"] > now)
        mask: Mask = self["live"] & (kept | self.own if deep else kept)
        return mask

    def trust(self, now: int, slots: Ints | slice) -> Floats:
        """1 for the space's own memories. A shadow has its source's trust, times how much of it has flowed.

        Under dφ/dt = k·(φ_source − φ) − λ·φ, beside a source that decays alike, φ / φ_source = 1 − exp(−k·t).
        """
        origin = self["origin"][slots]
        if not self.sources:
            return np.ones(len(origin))
        trust, delay, since = np.array(
            [(1, 0, 0), *((s.trust, s.delay, s.since) for s in self.sources)], float
        ).T
        weights: Floats = trust[origin]
        if delay.any():
            flowing = np.maximum(now - np.maximum(self["at"][slots], since[origin]), 0)
            flowed = np.where(delay[origin] > 0, -np.expm1(-flowing / np.maximum(delay[origin], 1)), 1)
            weights = np.maximum(weights * flowed, 1e-9)
        return weights

    def remove(self, keys: Sequence[int]) -> None:
        for key in keys:
            if (slot := self.slots.pop(key, None)) is not None:
                self["live"][slot] = False
                self["conversation"][slot] = NONE
                self._disturbed = True

    def apply(self, batch: Mapping[str, Sequence[Any]], origin: int, dimensions: int) -> None:
        """Take in new and changed rows. Call `settle` after the last batch."""
        keys, revision = batch["key"], self["revision"]
        revised = zip(keys, batch["revision"], strict=True)
        self.remove([key for key, new in revised if key in self.slots and revision[self.slots[key]] != new])
        if new := [i for i, key in enumerate(keys) if key not in self.slots]:
            whole = len(new) == len(keys)
            self._append(
                batch if whole else {name: [values[i] for i in new] for name, values in batch.items()}, origin
            )
        slots = np.array([self.slots[key] for key in keys])
        for name in ("pinned", "importance", "use", "used_at"):
            self[name][slots] = batch[name]
        self["weight"][slots] = [weight or 1 for weight in batch["weight"]]
        self["archived"][slots] = [cause is not None for cause in batch["archived"]]
        self["merged"][slots] = [cause == MERGED for cause in batch["archived"]]
        self["successor"][slots] = [key or 0 for key in batch["successor"]]
        self["expires"][slots] = [NEVER if expires is None else expires for expires in batch["expires"]]
        self._put_vectors(slots, batch["data"], dimensions)

    def settle(self) -> None:
        self.postings.settle()
        if self._disturbed or len(self) - self._linked > 64 or not self._link_newest():
            links = sequence.link(self["conversation"], self["at"], self["key"])
            self["before"][:], self["after"][:], self["sitting"][:] = links
            self["sitting_length"][:] = np.bincount(self["sitting"], self.postings.lengths.values, len(self))
            last = np.flatnonzero((self["after"] == NONE) & (self["conversation"] != NONE))
            self._last_turn = dict(zip(self["conversation"][last].tolist(), last.tolist(), strict=True))
        self._linked, self._disturbed = len(self), False
        self.changes += 1

    def _append(self, batch: Mapping[str, Sequence[Any]], origin: int) -> None:
        new = slice(len(self), None)
        self.slots.update((key, slot) for slot, key in enumerate(batch["key"], len(self)))
        for column in self._columns.values():
            column.grow(len(batch["key"]))
        for name in ("key", "at", "revision", "procedure"):
            self[name][new] = batch[name]
        for name in _CODED:
            self[name][new] = list(map(self.codes[name].assign, batch[name]))
        self["live"][new], self["origin"][new] = True, origin
        self["assistant"][new] = [
            (role or speaker or "").lower() in ASSISTANT
            for role, speaker in zip(batch["role"], batch["speaker"], strict=True)
        ]
        for speaker in set(batch["speaker"]):
            for word in [] if (speaker and speaker.lower()) in _ROLE_NAMES else words(speaker)[:1]:
                self.speakers_by_word.setdefault(word, set()).add(self.codes["speaker"].find(speaker))
        # What has no thread and no author is a document, unrelated to the one stored before it.
        spoken = (self["thread"][new] | self["role"][new] | self["speaker"][new]) != 0
        self["conversation"][new] = np.where(spoken, self["thread"][new] * len(self.versions) + origin, NONE)
        self.traits.extend(np.frombuffer(b"".join(batch["traits"]), TRAITS))
        self.postings.extend(batch["postings"])

    def _put_vectors(self, slots: Ints, blobs: Sequence[bytes | None], dimensions: int) -> None:
        if dimensions and not self.dimensions:
            self.dimensions = dimensions
            self.vectors = Vectors(dimensions, self._expected) if self.holds_vectors else None
        lacking = np.flatnonzero(~self["embedded"][slots]).tolist()
        arrived = {int(slots[i]): blob for i in lacking if (blob := blobs[i]) is not None}
        self["embedded"][list(arrived)] = True
        if self.vectors is not None:
            self.vectors.cover(len(self))
            self.vectors.put(list(arrived), list(arrived.values()))
            if len(self.vectors) > self._hold_limit:
                self.vectors, self.holds_vectors = None, False

    def _link_newest(self) -> bool:
        """Hang new turns on the ends of their conversations. False if one belongs further back."""
        before, after, sitting, at = self["before"], self["after"], self["sitting"], self["at"]
        for slot in range(self._linked, len(self)):
            before[slot], after[slot], sitting[slot] = NONE, NONE, slot
            conversation = int(self["conversation"][slot])
            if conversation != NONE and (last := self._last_turn.get(conversation)) is not None:
                if (at[slot], self["key"][slot]) < (at[last], self["key"][last]):
                    return False
                before[slot], after[last] = last, slot
                if at[slot] - at[last] <= sequence.SITTING_GAP:
                    sitting[slot] = sitting[last]
            self._last_turn[conversation] = slot
            self["sitting_length"][sitting[slot]] += self.postings.lengths.values[slot]
        return True
