"""What one memory is joined to."""

from fieldmem_core.index.sittings import NONE
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import View
from fieldmem_core.store.tables import links, records
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.values.records import Link

# By kind of link, what its target is to its source, and what its source is to its target.
_TARGET_IS = {
    LinkKind.FED: "fed into",
    LinkKind.EVIDENCE: "evidence for",
    LinkKind.WRITTEN_FROM: "read for",
    LinkKind.COPY: "duplicate",
}
_SOURCE_IS = {
    LinkKind.FED: "fed by",
    LinkKind.EVIDENCE: "rests on",
    LinkKind.WRITTEN_FROM: "written from",
    LinkKind.COPY: "merged into",
}


def links_of(space: SpaceHandle, id: str) -> list[Link]:
    with space.view() as view:
        ends = ends_of(view, view.require(id))
        # A link may lead into another space, which is not this one's to show.
        own = {
            key: row for key, row in view.by_key([key for _, key in ends]).items() if row.space == view.key
        }
    return [Link(relation, own[key].to_record(space.name)) for relation, key in ends if key in own]


def ends_of(view: View, memory: RecordRow) -> list[tuple[str, int]]:
    """The relation and the key of each record that the memory is joined to."""
    index = view.index
    ends = []
    for side in ("before", "after"):
        neighbour = index[side][index.slots[memory.key]]
        if neighbour != NONE:
            ends.append((side, int(index["key"][neighbour])))
    if memory.successor and memory.superseded_by:
        ends.append(("replaced by", memory.successor))
    ends += [
        ("replaces", row.key) for row in records.predecessors(view.db, [memory.key]) if row.superseded_by
    ]
    for link in links.touching(view.db, memory.key):
        if link.kind is LinkKind.USED:  # the same two are joined as fed
            continue
        if link.source == memory.key:
            ends.append((_TARGET_IS[link.kind], link.target))
        else:
            ends.append((_SOURCE_IS[link.kind], link.source))
    return ends
