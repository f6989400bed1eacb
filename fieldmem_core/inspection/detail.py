"""One memory in full."""

from collections.abc import Collection
from dataclasses import dataclass

from fieldmem_core.inspection import cards, learned, reply
from fieldmem_core.inspection.cards import Card, Kind, Related
from fieldmem_core.inspection.learned import Change
from fieldmem_core.inspection.links import ends_of
from fieldmem_core.inspection.reply import Shown
from fieldmem_core.memories import provenance, read
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables import repairs
from fieldmem_core.values.records import Record, Revision


@dataclass(frozen=True, kw_only=True)
class Detail:
    card: Card
    record: Record
    revision: int
    shown: Shown | None
    """For a reply."""
    marks: list[Change]
    """The feedback on it that is in force, for any question."""
    links: list[Related]
    history: list[Revision]
    """Its earlier versions, the newest first."""
    more: bool


def detail(space: SpaceHandle, id: str, limit: int) -> Detail | None:
    with space.view() as view:
        row = view.find(id)
        if row is None:
            return None
        card = cards.of(view, row)
        # A skill both rests on an episode and was written from it. One line for the two is enough.
        relations: dict[int, str] = {}
        for relation, key in ends_of(view, row):
            if not (card.kind == "reply" and relation == "fed by"):  # those are in `shown`
                relations.setdefault(key, relation)
        links = [
            each for key in list(relations)[:limit] for each in cards.related(view, relations[key], [key])
        ]
        in_force = repairs.in_force_on(view.db, view.key, row.key)[::-1]
        marks = learned.changes(view, in_force[:limit])
    earlier = read.history(space, id)[-2::-1]  # the last is the present version
    return Detail(
        card=card,
        record=row.to_record(space.name),
        revision=row.revision,
        shown=reply.shown_to(space, row) if card.kind == "reply" else None,
        marks=marks,
        links=links,
        history=earlier[:limit],
        more=max(len(relations), len(earlier), len(in_force)) > limit,
    )


def derived(space: SpaceHandle, id: str) -> list[Card]:
    """What was written from a memory in its space. It is archived with it, and deleted if it is corrected."""
    with space.read() as snapshot:
        rows = provenance.derived_from(snapshot, snapshot.require(id))
        return [cards.of(snapshot, row) for row in rows if row.space == snapshot.key]


def kinds(space: SpaceHandle, ids: Collection[str]) -> dict[str, Kind]:
    with space.read() as snapshot:
        return {id: cards.of(snapshot, row).kind for id, row in snapshot.by_id(ids).items()}
