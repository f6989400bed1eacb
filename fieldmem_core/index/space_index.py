"""One space as arrays, a slot for each record. It holds no text."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fieldmem_core.arrays import Ints, Mask
from fieldmem_core.graph import sequence
from fieldmem_core.graph.sequence import NONE
from fieldmem_core.index.growing import Codes, Growing
from fieldmem_core.index.postings import Postings
from fieldmem_core.index.vectors import Vectors
from fieldmem_core.text.terms import words
from fieldmem_core.text.traits import TRAITS

NEVER = np.iinfo(np.int64).max

_ASSISTANT = ("assistant", "ai")
_ROLE_NAMES = (None, "user", "human", *_ASSISTANT)  # a speaker called so has no name
_CODED = ("role", "speaker", "thread", "layer")
_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("key", "at", "expires", "before", "after", "sitting"), np.int64),
    **dict.fromkeys(("revision", "conversation", *_CODED), np.int32),
    **dict.fromkeys(("live", "archived", "verified", "embedded", "assistant"), np.bool_),
    "sitting_length": np.float32,  # in words, at the sitting's first turn
}
_SLOT_BYTES = 240  # the columns, and an entry in `slots`


class SpaceIndex:
    def __init__(self, key: int, hold_limit: int) -> None:
        self.key = key
        self.version = 0
        self.slots: dict[int, int] = {}  # by record key
        self.codes = {name: Codes() for name in _CODED}
        self.speakers_by_word: dict[str, set[int]] = {}
        self.postings = Postings()
        self.traits = Growing(TRAITS)
        self.vectors: Vectors | None = None
        """None while there are none, and once there are too many to hold."""
        self.dimensions = 0
        self._hold_limit = hold_limit
        self._columns = {name: Growing(dtype) for name, dtype in _COLUMNS.items()}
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
        return 8192 + _SLOT_BYTES * len(self) + self.postings.nbytes + vectors

    @property
    def worn(self) -> bool:
        """Most slots are dead, so that loading afresh would pay."""
        return len(self) > 2 * len(self.slots) + 64

    def pending(self) -> Mask:
        mask: Mask = self["live"] & ~self["embedded"]
        return mask

    def visible(self, now: int, deep: bool) -> Mask:
        mask: Mask = self["live"] if deep else self["live"] & ~self["archived"] & (self["expires"] > now)
        return mask

    def remove(self, keys: Sequence[int]) -> None:
        for key in keys:
            if (slot := self.slots.pop(key, None)) is not None:
                self["live"][slot] = False
                self["conversation"][slot] = NONE
                self._disturbed = True

    def apply(self, batch: Mapping[str, Sequence[Any]], dimensions: int) -> None:
        """Take in new and changed rows. Call `settle` after the last batch."""
        keys, revision = batch["key"], self["revision"]
        revised = zip(keys, batch["revision"], strict=True)
        self.remove([key for key, new in revised if key in self.slots and revision[self.slots[key]] != new])
        if new := [i for i, key in enumerate(keys) if key not in self.slots]:
            whole = len(new) == len(keys)
            self._append(
                batch if whole else {name: [values[i] for i in new] for name, values in batch.items()}
            )
        slots = np.array([self.slots[key] for key in keys])
        self["archived"][slots] = batch["archived"]
        self["verified"][slots] = batch["verified"]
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

    def _append(self, batch: Mapping[str, Sequence[Any]]) -> None:
        new = slice(len(self), None)
        self.slots.update((key, slot) for slot, key in enumerate(batch["key"], len(self)))
        for column in self._columns.values():
            column.grow(len(batch["key"]))
        for name in ("key", "at", "revision"):
            self[name][new] = batch[name]
        for name in _CODED:
            self[name][new] = list(map(self.codes[name].assign, batch[name]))
        self["live"][new] = True
        self["assistant"][new] = [
            (role or speaker or "").lower() in _ASSISTANT
            for role, speaker in zip(batch["role"], batch["speaker"], strict=True)
        ]
        for speaker in set(batch["speaker"]):
            for word in [] if (speaker and speaker.lower()) in _ROLE_NAMES else words(speaker)[:1]:
                self.speakers_by_word.setdefault(word, set()).add(self.codes["speaker"].find(speaker))
        # What has no thread and no author is a document, unrelated to the one stored before it.
        spoken = (self["thread"][new] | self["role"][new] | self["speaker"][new]) != 0
        self["conversation"][new] = np.where(spoken, self["thread"][new], NONE)
        self.traits.extend(np.frombuffer(b"".join(batch["traits"]), TRAITS))
        self.postings.extend(batch["postings"])

    def _put_vectors(self, slots: Ints, blobs: Sequence[bytes | None], dimensions: int) -> None:
        if dimensions and not self.dimensions:
            self.dimensions, self.vectors = dimensions, Vectors(dimensions)
        lacking = np.flatnonzero(~self["embedded"][slots]).tolist()
        arrived = {int(slots[i]): blob for i in lacking if (blob := blobs[i]) is not None}
        self["embedded"][list(arrived)] = True
        if self.vectors is not None:
            self.vectors.cover(len(self))
            self.vectors.put(list(arrived), list(arrived.values()))
            if len(self.vectors) > self._hold_limit:
                self.vectors = None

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
