"""Storing what is made from other memories, and keeping it true to them.

Whatever a model or fieldmem itself writes is stored through `derive`: replies, episodes, skills, reflections
and lessons. Here, and nowhere else, it gets its privacy, its expiry and its links. Other processes learn of
all three through the transaction's version.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from fieldmem_core.runtime.transactions import Snapshot, Transaction
from fieldmem_core.store.tables import links, records
from fieldmem_core.store.tables.links import LinkKind, LinkRow
from fieldmem_core.store.tables.records import Content, Draft, RecordRow
from fieldmem_core.values.receipt import Receipt


class Sources(NamedTuple):
    """All that the writer of a memory saw."""

    written_from: Sequence[RecordRow] = ()
    """It may give any of these away, so it expires and is forgotten with them."""
    evidence: Sequence[RecordRow] = ()
    """Those of them that it rests on."""
    fed_by: Sequence[RecordRow] = ()
    """What was recalled for it. It outlives these, unless they are forgotten with `cascade`."""
    saw_private: bool = False
    """The writer saw something private that is not listed, such as a memory of another space."""

    @classmethod
    def shown_by(cls, snapshot: Snapshot, receipt: Receipt) -> Self:
        return cls(fed_by=list(snapshot.by_id(receipt.shown).values()), saw_private=receipt.private)

    @property
    def private(self) -> bool:
        return self.saw_private or any(row.private for row in (*self.written_from, *self.fed_by))

    def expiry(self, own: int | None = None) -> int | None:
        ends = (own, *(row.expires for row in self.written_from))
        return min((end for end in ends if end is not None), default=None)

    def links_to(self, key: int) -> list[LinkRow]:
        kinds = {
            LinkKind.WRITTEN_FROM: self.written_from,
            LinkKind.EVIDENCE: self.evidence,
            LinkKind.FED: self.fed_by,
        }
        return list(
            {LinkRow(row.key, key, kind) for kind, rows in kinds.items() for row in rows if row.key != key}
        )


NO_SOURCES = Sources()


def derive(tx: Transaction, draft: Draft, sources: Sources) -> RecordRow:
    return derive_all(tx, [(draft, sources)])[0]


def derive_all(tx: Transaction, made: Sequence[tuple[Draft, Sources]]) -> list[RecordRow]:
    """Store several drafts in order, each with its own sources."""
    rows = tx.insert([_inheriting(draft, sources) for draft, sources in made])
    pairs = zip(rows, made, strict=True)
    links.add(tx.db, [link for row, (_, sources) in pairs for link in sources.links_to(row.key)])
    return rows


def derive_anew(tx: Transaction, old: RecordRow, content: Content, sources: Sources) -> None:
    """Write a derived memory again, as a skill is when it has more episodes."""
    if content.text == old.text:
        records.set_content(tx.db, tx.row, old, content, old.revision)
    else:
        tx.revise(old, content)
    links.remove(tx.db, LinkKind.EVIDENCE, old.key)
    tx.change([old], expires=None if old.pinned else sources.expiry())
    add_sources(tx, old, sources)


def add_sources(tx: Transaction, row: RecordRow, sources: Sources) -> None:
    """For a new version of a memory. Its history keeps the old words, so the old sources stay too."""
    links.add(tx.db, set(sources.links_to(row.key)) - set(links.touching(tx.db, row.key)))
    if sources.private:
        tx.change([row], private=True)


def drop_derived(tx: Transaction, row: RecordRow) -> None:
    """What was written from a memory, or from a merged copy of it, does not outlive a change to it."""
    copies = links.descendants(tx.db, [row.key], [LinkKind.COPY])
    remove(tx, list(links.descendants(tx.db, [row.key, *copies], [LinkKind.WRITTEN_FROM])))


def remove(tx: Transaction, keys: Sequence[int]) -> None:
    """Delete records, of which a transferred lesson lies in another space."""
    by_space = defaultdict(list)
    for row in tx.by_key(keys).values():
        by_space[row.space].append(row)
    for space, rows in by_space.items():
        owner = tx.reach(space)
        _close_chains(owner, {row.key: row for row in rows})
        owner.delete([row.key for row in rows])


def supersede(tx: Transaction, old: RecordRow, new: RecordRow) -> None:
    tx.change([old], successor=new.key, superseded_by=new.id)
    drop_derived(tx, old)


def _inheriting(draft: Draft, sources: Sources) -> Draft:
    if sources is NO_SOURCES:
        return draft
    return replace(draft, private=draft.private or sources.private, expires=sources.expiry(draft.expires))


def _close_chains(tx: Transaction, doomed: dict[int, RecordRow]) -> None:
    """Before these go: what they replaced is replaced by their own successors instead, or stands again."""
    for row in records.predecessors(tx.db, list(doomed)):
        last = row
        while last.successor in doomed:
            last = doomed[last.successor]
        tx.change([row], successor=last.successor, superseded_by=last.superseded_by)
