"""Reading memories by id."""

import json

from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables import couplings, links, records, revisions
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import references
from fieldmem_core.values.records import Record, Revision


def get(space: SpaceHandle, id: str) -> Record | None:
    with space.read() as snapshot:
        row = snapshot.find(id)
    return row.to_record(space.name) if row else None


def count(space: SpaceHandle, deep: bool) -> int:
    with space.read() as snapshot:
        return records.count(snapshot.db, snapshot.key, None if deep else snapshot.now)


def history(space: SpaceHandle, id: str) -> list[Revision]:
    """The versions of what a memory superseded, and then its own."""
    with space.read() as snapshot:
        chain: list[tuple[RecordRow, int | None]] = [(snapshot.require(id), None)]
        for row, _ in chain:  # grows as it goes
            chain += [
                (old, row.at) for old in records.predecessors(snapshot.db, [row.key]) if old.superseded_by
            ]
        past = revisions.of_records(snapshot.db, [row.key for row, _ in chain])
    versions = []
    for row, replaced in sorted(chain, key=lambda pair: _in_time(pair[0])):
        versions += [_revision(old.text, old.metadata, old.replaced) for old in past[row.key]]
        versions.append(_revision(row.text, row.metadata, replaced))
    return versions


def sources(space: SpaceHandle, id: str) -> list[Record]:
    """A reflection's evidence, or the duplicates that were merged into a memory."""
    with space.read() as snapshot:
        keys = [snapshot.require(id).key]
        evidence = links.sources(snapshot.db, keys, LinkKind.EVIDENCE)
        copies = links.descendants(snapshot.db, keys, [LinkKind.COPY])
        rows = snapshot.by_key([*evidence, *copies])
    return [row.to_record(space.name) for row in sorted(rows.values(), key=_in_time)]


def named(space: SpaceHandle, given: object, what: str) -> list[RecordRow]:
    """The rows of a caller's hits or ids. Hits of shared spaces are left out: no link may lead there."""
    wanted = references(given, what, space.name, checks.MAX_K)
    if not wanted:
        return []
    with space.read() as snapshot:
        reachable = {
            source.name: snapshot.of_space(source.name)
            for source in couplings.sources(snapshot.db, snapshot.key)
        }
        reachable[space.name] = snapshot
        rows = [reachable[each.space].require(each.id) for each in wanted if each.space in reachable]
    return list({row.key: row for row in rows}.values())


def _in_time(row: RecordRow) -> tuple[int, int]:
    return row.at, row.key


def _revision(text: str, metadata: str, replaced: int | None) -> Revision:
    return Revision(text, json.loads(metadata), None if replaced is None else checks.to_datetime(replaced))
