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
from fieldmem_core.store.tables.records import HIDDEN, Archived, Content, Draft, RecordRow
from fieldmem_core.values.receipt import Receipt


class Sources(NamedTuple):
    """All that the writer of a memory saw."""

    written_from: Sequence[RecordRow] = ()
    """It may give any of these away, so it expires and is forgotten with them."""
    evidence: Sequence[RecordRow] = ()
    """Those of them that it rests on."""
    fed_by: Sequence[RecordRow] = ()
    """What was recalled for it."""
    relied_on: Sequence[RecordRow] = ()
    """Those of them that it is known to rest on. It outlives these, unless they go with `cascade`."""
    saw_private: bool = False
    """The writer saw something private that is not listed, such as a memory of another space."""

    @classmethod
    def shown_by(cls, snapshot: Snapshot, receipt: Receipt) -> Self:
        shown = list(snapshot.by_id(receipt.shown).values())
        relied_on = [row for row in shown if row.id in receipt._relied_on]
        return cls(fed_by=shown, relied_on=relied_on, saw_private=receipt.private)

    @property
    def private(self) -> bool:
        return self.saw_private or any(row.private for row in (*self.written_from, *self.fed_by))

    def expiry(self, own: int | None = None) -> int | None:
        ends = (own, *(row.ends for row in self.written_from))
        return min((end for end in ends if end is not None), default=None)

    def links_to(self, key: int) -> list[LinkRow]:
        kinds = {
            LinkKind.WRITTEN_FROM: self.written_from,
            LinkKind.EVIDENCE: self.evidence,
            LinkKind.FED: self.fed_by,
            LinkKind.USED: [row for row in self.relied_on if row in self.fed_by],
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
    tx.change([old], expires=sources.expiry())
    add_sources(tx, old, sources)


def add_sources(tx: Transaction, row: RecordRow, sources: Sources) -> None:
    """For a new version of a memory. Its history keeps the old words, so the old sources stay too."""
    links.add(tx.db, set(sources.links_to(row.key)) - set(links.touching(tx.db, row.key)))
    if sources.private:
        tx.change([row], private=True)


def derived_from(snapshot: Snapshot, row: RecordRow) -> list[RecordRow]:
    """What was written from a memory or from its merged copies, however indirectly. Oldest first."""
    copies = links.descendants(snapshot.db, [row.key], [LinkKind.COPY])
    keys = links.descendants(snapshot.db, [row.key, *copies], [LinkKind.WRITTEN_FROM])
    return list(snapshot.by_key(sorted(keys)).values())


def drop_derived(tx: Transaction, row: RecordRow) -> None:
    """What was written from a memory does not outlive a correction of it."""
    remove(tx, [each.key for each in derived_from(tx, row)])


def pass_on_expiry(tx: Transaction, before: RecordRow) -> None:
    """After a change to when a memory ends. An earlier end that was given to a derived one stays."""
    for row in derived_from(tx, before):
        sources = tx.by_key(links.sources(tx.db, [row.key], LinkKind.WRITTEN_FROM))
        own = None if row.expires == before.ends else row.expires
        tx.reach(row.space).change([row], expires=Sources(written_from=list(sources.values())).expiry(own))


def overwrite(tx: Transaction, old: RecordRow, draft: Draft) -> None:
    """Put a caller's own words in a memory's place. It stays private if it was."""
    tx.overwrite(old, _inheriting(draft, Sources(saw_private=old.private)))
    if draft.content.text != old.text:
        for kind in (LinkKind.WRITTEN_FROM, LinkKind.EVIDENCE, LinkKind.FED, LinkKind.USED):
            links.remove(tx.db, kind, old.key)
    pass_on_expiry(tx, old)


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
    tx.change([old], successor=new.key, superseded=True)
    drop_derived(tx, old)


def _inheriting(draft: Draft, sources: Sources) -> Draft:
    if sources is NO_SOURCES:
        return draft
    is_hidden = any(row.archived in HIDDEN for row in sources.written_from)
    archived = Archived.WITH_SOURCE if is_hidden else draft.archived
    private = draft.private or sources.private
    return replace(draft, private=private, expires=sources.expiry(draft.expires), archived=archived)


def _close_chains(tx: Transaction, doomed: dict[int, RecordRow]) -> None:
    """Before these go: what they replaced is replaced by their own successors instead, or stands again."""
    for row in records.predecessors(tx.db, list(doomed)):
        last = row
        while last.successor in doomed:
            last = doomed[last.successor]
        tx.change([row], successor=last.successor, superseded=last.superseded_by is not None)
