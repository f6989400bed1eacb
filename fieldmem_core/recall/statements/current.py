"""Which of a space's statements stand at one moment, and what may have replaced each."""

import weakref

import numpy as np

from fieldmem_core.index.sittings import NONE
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.index.statements import IS_FIRM, KIND_CODES, Edges
from fieldmem_core.models.statements.pairs import ONE_VALUED
from fieldmem_core.values.arrays import Floats, Ints, Mask
from fieldmem_core.values.lazy import cached_property
from fieldmem_core.values.statements import ATTRIBUTES, LASTS, LINKED, REPEATED, SUPERSEDED

_IS_FOR_A_NOTE = np.array([kind in ("health", "identity", "person") for kind in KIND_CODES])
_HAS_ONE_VALUE = np.isin(ATTRIBUTES, ONE_VALUED)
_MOST_LATER = 3  # statements that one brings along
_MOST_VISITED = 30  # on the way to them
_TELLS_CHANGE = 0.5
_BY_A_NOTE = 0.4  # the most chance with which what a model or a program wrote replaces a person's words


class Current:
    """Arrays here have an entry for each position of the space's `StatementIndex`."""

    def __init__(self, index: SpaceIndex, visible: Mask) -> None:
        """`visible` is by slot.

        A statement is no more visible than its record, or than the question that it answers.
        """
        self.index = index
        self.statements = statements = index.statements
        self.slots: Ints = statements["slot"]
        self.exists: Mask = statements["live"] & visible[self.slots] & visible[statements["question_slot"]]
        self.visible: Mask = self.exists & ~statements["dismissed"]
        self._later: dict[int, dict[int, float]] = {}

    @staticmethod
    def of(index: SpaceIndex, visible: Mask) -> "Current":
        """The last one again, if nothing differs. Working it out would be a tenth of a recall."""
        if index.remembered is None or not np.array_equal(index.remembered[0], visible):
            # By a proxy, or the two would keep each other in memory after the cache has let go.
            index.remembered = visible, Current(weakref.proxy(index), visible)
        current: Current = index.remembered[1]
        return current

    @cached_property
    def edges(self) -> Edges:
        """Those that count."""
        old, new, replaces, repeats = self.statements.edges
        person = self.index["person"]
        is_by_a_note = person[self.slots[old]] & ~person[self.slots[new]]
        replaces = np.where(is_by_a_note, np.minimum(replaces, _BY_A_NOTE), replaces)
        # Among documents, a like one that comes later adds to the first, unless it tells of a change.
        is_document = self.index["conversation"][self.slots[new]] == NONE
        replaces[is_document & (self.statements["change"][new] < _TELLS_CHANGE)] = 0
        replaces[self.index["at"][self.slots[new]] <= self.statements["kept_until"][old]] = 0
        repeats = np.where(is_by_a_note, 0, repeats)
        counts = self.visible[new] & ((replaces >= LINKED) | (repeats >= REPEATED))
        return Edges(old[counts], new[counts], replaces[counts], repeats[counts])

    @cached_property
    def doubt(self) -> Floats:
        """The chance that a later statement has replaced it."""
        doubt = np.zeros(len(self.slots))
        np.maximum.at(doubt, self.edges.old, self.edges.replaces.astype(float))  # mixed types are far slower
        return doubt

    @cached_property
    def superseded(self) -> Mask:
        """Surely, or by the caller's own word about its record."""
        superseded: Mask = (self.doubt >= SUPERSEDED) | (self.index["successor"][self.slots] != 0)
        return superseded

    @cached_property
    def repeated(self) -> Mask:
        """A later statement says the same."""
        repeated = np.zeros(len(self.slots), bool)
        repeated[self.edges.old[self.edges.repeats >= REPEATED]] = True
        return repeated

    @cached_property
    def private(self) -> Mask:
        private: Mask = (
            self.index["private"][self.slots] | self.index["private"][self.statements["question_slot"]]
        )
        return private

    @cached_property
    def may_be_in_profile(self) -> Mask:
        """Only a person's own words can instruct, or give a taste that might pass for an instruction.

        What is private makes each reply private that sees it, so it waits to be asked for unless it is firm.
        """
        kinds = self.statements["kind"]
        is_trusted = self.index["person"][self.slots] | _IS_FOR_A_NOTE[kinds]
        may_be: Mask = self.statements["pinned"] | (is_trusted & (IS_FIRM[kinds] | ~self.private))
        return may_be

    def replaced_by(self, position: int) -> int | None:
        return next((new for new, replaces, _ in self._from(position) if replaces >= SUPERSEDED), None)

    def later(self, position: int) -> dict[int, float]:
        """What it must not be shown without, each with the chance that it has taken its place."""
        if position not in self._later:
            self._later[position] = self._find_later(position)
        return self._later[position]

    def _find_later(self, position: int) -> dict[int, float]:
        found: dict[int, float] = {}
        reached = [
            (position, 1.0, False)
        ]  # each with the chance of the way to it, and whether anything changed on it
        for old, chance, has_changed in reached:
            for new, replaces, repeats in self._from(old):
                is_change = repeats < REPEATED
                onward = chance * (replaces if is_change else 1)
                if (
                    onward >= LINKED
                    and len(reached) < _MOST_VISITED
                    and all(new != each[0] for each in reached)
                ):
                    reached.append((new, onward, has_changed or is_change))
                    if has_changed or is_change:
                        found[new] = onward
        standing = (new for new in found if not self.superseded[new] and not self.repeated[new])
        best = sorted(standing, key=lambda new: -found[new] * (1 - self.doubt[new]))[:_MOST_LATER]
        brought = {new: found[new] for new in best}
        for new in best:  # or one that is brought along would be the old fact that stands alone
            if self.doubt[new] >= LINKED:
                newer, chance, _ = max(self._from(new), key=lambda edge: edge[1])
                brought.setdefault(newer, found[new] * chance)
        if (newest := self._last_change(position)) is not None:
            brought.setdefault(newest, LINKED)
        return brought

    def _last_change(self, position: int) -> int | None:
        """A person has one home or job. So the last change of it may replace this, in whatever words."""
        slot = self.slots[position]
        at = self.index["at"]
        key = int(self.index["speaker"][slot]), int(self.statements["attribute"][position])
        newest = self._last_changes.get(key)
        since = max(at[slot], self.statements["kept_until"][position])
        return newest if newest is not None and at[self.slots[newest]] > since else None

    @cached_property
    def _last_changes(self) -> dict[tuple[int, int], int]:
        """By speaker and attribute."""
        table = self.statements
        tells = (
            (table["change"] >= _TELLS_CHANGE)
            & (table["lasting"] >= LASTS)
            & _HAS_ONE_VALUE[table["attribute"]]
        )
        positions = np.flatnonzero(tells & self.visible & self.index["person"][self.slots] & ~self.superseded)
        positions = positions[np.lexsort((table["key"][positions], self.index["at"][self.slots[positions]]))]
        keys = zip(
            self.index["speaker"][self.slots[positions]].tolist(),
            table["attribute"][positions].tolist(),
            strict=True,
        )
        return dict(zip(keys, positions.tolist(), strict=True))

    def of_slots(self, slots: list[int]) -> dict[int, list[int]]:
        """By slot, the positions of a record's statements."""
        wanted = np.zeros(len(self.index), bool)
        wanted[slots] = True
        found: dict[int, list[int]] = {}
        for position in np.flatnonzero(wanted[self.slots] & self.exists).tolist():
            found.setdefault(int(self.slots[position]), []).append(position)
        return found

    def _from(self, position: int) -> list[tuple[int, float, float]]:
        start, stop = self.edges.old.searchsorted((position, position + 1)).tolist()
        if start == stop:
            return []
        return list(zip(*(column[start:stop].tolist() for column in self.edges[1:]), strict=True))
