"""Adding, updating and replacing memories, a transaction a call."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from fieldmem_core.errors import NOTHING_ADDED, InputError
from fieldmem_core.memories import provenance, receipts, states
from fieldmem_core.memories.draft import expiry, make_draft, new_content
from fieldmem_core.memories.provenance import NO_SOURCES, Sources
from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.store.tables import records, revisions, statements, turns, windows
from fieldmem_core.store.tables.records import Archived, Draft, RecordRow
from fieldmem_core.store.tables.statements import Mark
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Item
from fieldmem_core.values.records import Record


def add(space: SpaceHandle, item: Item) -> Record:
    return add_drafts(space, [make_draft(space.store.redact.item(item), *space.clock())])[0]


def add_note(space: SpaceHandle, text: str) -> Record:
    """What a model writes down of its own accord. The same words again are the same memory."""
    item = space.store.redact.item(Item(text=text, role="assistant", verified=False))
    draft = make_draft(item, *space.clock())
    repeated = receipts.repeated_in(space, draft.content.text)
    with space.write() as tx:
        same = records.note_with_text(tx.db, tx.key, draft.content.text, tx.now)
        rows = [same] if same else _store(tx, [draft], {draft.id: Sources.shown_by(tx, repeated)})
    return _settled(space, tx, rows)[0]


def add_many(space: SpaceHandle, items: object) -> list[Record]:
    batch = checks.items(items, "The items of add_many", "mappings", checks.MAX_BATCH)
    # Analysed before the transaction, so that other writers do not wait for it.
    now, zone = space.clock()
    drafts = []
    for number, item in enumerate(batch):
        try:
            drafts.append(make_draft(space.store.redact.item(item), now, zone))
        except InputError as error:
            raise error.within(f"Item {number}", NOTHING_ADDED) from None
    return add_drafts(space, drafts)


def add_drafts(space: SpaceHandle, drafts: Sequence[Draft]) -> list[Record]:
    if not drafts:
        return []
    # What a model writes down of its own accord, as with `remember`, is unverified.
    repeated = {
        draft.id: receipts.repeated_in(space, draft.content.text) for draft in drafts if not draft.verified
    }
    with space.write() as tx:
        rows = _store(tx, drafts, {id: Sources.shown_by(tx, receipt) for id, receipt in repeated.items()})
    return _settled(space, tx, rows)


def update(
    space: SpaceHandle,
    id: str,
    text: str | None,
    metadata: Mapping[str, Any] | None,
    ttl: timedelta | float | None,
    verified: bool | None,
    revision: int | None = None,
    *,
    same_from: int | None = None,
) -> Record:
    """With a `revision`, only if the memory still has that one.

    A new text drops the pins and dismissals of the old one's statements. They stay if only a part is
    replaced: `same_from` is the character of the old text at which that part ends.
    """
    if text is None and metadata is None and ttl is None and verified is None:
        raise InputError("update needs text, metadata, ttl or verified.")
    redact = space.store.redact
    new_text = None if text is None else redact(checks.text(text))
    new_metadata = None if metadata is None else redact(checks.metadata(metadata))
    repeated = receipts.repeated_in(space, new_text) if new_text and verified is False else None
    with space.write() as tx:
        old = tx.require(id)
        if revision not in (None, old.revision):
            raise InputError("The memory was changed meanwhile, so your text was not saved.")
        if old.detail and new_text not in (None, old.text):
            raise InputError(f"{id!r} is an episode or a skill, whose text is fixed. Archive or forget it.")
        content = new_content(old, tx.zone, text=new_text, metadata=new_metadata)
        marks = (
            [] if same_from is None else _moved_marks(tx, old, same_from, len(content.text) - len(old.text))
        )
        if (content.text, content.metadata) != (old.text, old.metadata):
            tx.revise(old, content)
        for mark in marks:
            statements.set_mark(tx.db, tx.row, mark)
        if content.text != old.text:
            tell_threads(tx, old, content.text)
            provenance.drop_derived(tx, old)
            if old.archived is Archived.MERGED:  # it no longer says what the other says
                states.restore(tx, old)
        if repeated is not None:
            provenance.add_sources(tx, old, Sources.shown_by(tx, repeated))
        if ttl is not None:
            tx.change([old], expires=expiry(tx.now, ttl), pinned=False)
            provenance.pass_on_expiry(tx, old)
        if verified is not None:
            tx.change([old], verified=checks.flag(verified, "verified"))
        return tx.require(id).to_record(space.name)


def replace(space: SpaceHandle, id: str, item: Item) -> Record:
    draft = make_draft(space.store.redact.item(item), *space.clock())
    with space.write() as tx:
        if old := tx.find(id):
            _overwrite(tx, old, draft)
        else:
            provenance.derive(tx, draft, NO_SOURCES)
        new = tx.require(id)
        upkeep.after_write(tx, [new])
    return new.to_record(space.name)


def tell_threads(tx: Transaction, old: RecordRow, text: str) -> None:
    """A message has a new text. A caller may resend either, and no summary may keep the old one."""
    turns.note_revision(tx.db, old.key, tx.digest_key.message(old.role, text))
    windows.drop_summaries(tx.db, [old.key])


def id_taken(id: str) -> InputError:
    cause = f"The id {id!r} already has another text. Use update to change it."
    return InputError(cause, code="id_taken", outcome=NOTHING_ADDED)


def _store(tx: Transaction, drafts: Sequence[Draft], sources: Mapping[str, Sources]) -> list[RecordRow]:
    """Store the drafts that are new. Returns the row of each draft."""
    rows = tx.by_id([draft.id for draft in drafts])
    new: dict[str, Draft] = {}
    for draft in drafts:
        held = rows[draft.id].text if draft.id in rows else new.setdefault(draft.id, draft).content.text
        if held != draft.content.text:
            raise id_taken(draft.id)
    rows |= {
        row.id: row
        for row in provenance.derive_all(
            tx, [(draft, sources.get(id, NO_SOURCES)) for id, draft in new.items()]
        )
    }
    for draft in new.values():
        for id in draft.supersedes:
            _supersede(tx, id, rows[draft.id])
    upkeep.after_write(tx, [rows[draft.id] for draft in new.values() if not draft.rated])
    return [rows[draft.id] for draft in drafts]


def _moved_marks(tx: Transaction, old: RecordRow, same_from: int, growth: int) -> list[Mark]:
    """Each where its sentence will be."""
    marks = (mark for mark in statements.marks(tx.db, tx.key) if mark.record == old.key)
    return [mark._replace(place=mark.place + growth) if mark.place >= same_from else mark for mark in marks]


def _overwrite(tx: Transaction, old: RecordRow, draft: Draft) -> None:
    states.restore(tx, old)
    provenance.overwrite(tx, old, draft)
    upkeep.note_uses(tx, [old])  # the standing field takes in a write only once for each record
    if draft.content.text == old.text:
        states.show_dependants(tx, old)
    else:
        revisions.replace(tx.db, old.key, [])
        tell_threads(tx, old, draft.content.text)
        states.hide(tx, provenance.derived_from(tx, old), Archived.OUTDATED)


def _supersede(tx: Transaction, id: str, new: RecordRow) -> None:
    old = records.merge_target(tx.db, tx.require(id))
    if (old.at, old.key) >= (new.at, new.key):
        raise InputError(
            f"A memory can only supersede an earlier one, which {id!r} is not.", outcome=NOTHING_ADDED
        )
    provenance.supersede(tx, old, new)


def _settled(space: SpaceHandle, tx: Transaction, rows: list[RecordRow]) -> list[Record]:
    """The records as they stand once an LLM has rated them and the capacity is kept to."""
    current = {}
    if upkeep.may_change_new_memories(tx):
        with space.read() as snapshot:
            current = snapshot.by_key([row.key for row in rows])
    return [current.get(row.key, row).to_record(space.name) for row in rows]
