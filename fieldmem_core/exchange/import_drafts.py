"""One pass over the files of an import, from their items to drafts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from fieldmem_core.errors import InputError
from fieldmem_core.exchange.formats import times
from fieldmem_core.exchange.formats.files import File
from fieldmem_core.exchange.formats.reading import Found, Item, Reading
from fieldmem_core.exchange.import_report import Tally
from fieldmem_core.exchange.seen import Seen
from fieldmem_core.memories.draft import make_draft
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables.records import Draft
from fieldmem_core.values import checks, roles

SOMEONE_ELSE = "other"
"""The role of all who speak beside the user. It is no person's, so what they say stays out of the profile."""

_BATCH = 256
_BATCH_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Source:
    files: Sequence[File]
    encoding: str | None
    order: times.Order | None
    keys: Mapping[str, str]
    me: str | None
    account: str | None
    split: bool


class Line(NamedTuple):
    place: str
    """For a message: the file, if there are several, and the line."""
    space: str
    draft: Draft
    is_derived: bool
    """Its id follows from its content."""
    former_id: str
    """The one that the first release gave it."""


def batches(space: SpaceHandle, source: Source, seen: Seen, tally: Tally) -> Iterator[list[Line]]:
    """All lines of a batch are for one space."""
    batch: list[Line] = []
    size = 0
    for line in _lines(space, source, seen, tally):
        if batch and (len(batch) == _BATCH or size > _BATCH_CHARACTERS or line.space != batch[0].space):
            yield batch
            batch = []
            size = 0
        batch.append(line)
        size += len(line.draft.content.text) + len(line.draft.content.metadata)
    if batch:
        yield batch


def _lines(space: SpaceHandle, source: Source, seen: Seen, tally: Tally) -> Iterator[Line]:
    now, zone = space.clock()
    redact = space.store.redact

    def drafted(item: Item, order: times.Order | None) -> Draft:
        return make_draft(redact.item({**item, "at": times.read(item.get("at"), order)}), now, zone)

    for file in source.files:
        order = source.order or _settled(file, source)
        seen.start_file()
        reading = Reading(
            keys=source.keys, masks_credentials=space.settings.mask_credentials, left_out=tally.left_out
        )
        for number, found in file.entries(source.encoding, reading):
            place = f"{file.name}: Line {number}" if file.is_one_of_many else f"Line {number}"
            tally.note_entry(reading.app or file.format, found.account)
            try:
                if (name := _space_for(found, space.name, source, reading)) is None:
                    continue
                items = found.items
                if found.is_conversation and not all("thread" in item for item in items):
                    texts = [redact(item["text"]) for item in items]
                    thread = f"chat-{seen.next_id(name, {'conversation': texts})}"
                    items = [{"thread": thread, **item} for item in items]
                for item, former in zip_longest(items, found.as_first_released):
                    draft = drafted(item, order)
                    id = draft.id if "id" in item else seen.next_id(name, _content(draft, item, found))
                    former_id = id
                    if former and former != item:
                        former_id = seen.next_id(name, _content(drafted(former, order), former, found))
                    tally.note_memory(draft.speaker or draft.role, draft.at if "at" in item else None)
                    # The id comes first, so that it is the same with `me` and without.
                    if source.me and _is_named_person(draft):
                        draft = drafted(_with_role(item, draft, source.me), order)
                    yield Line(place, name, replace(draft, id=id), "id" not in item, former_id)
            except InputError as error:
                raise error.within(place) from None


def _settled(file: File, source: Source) -> times.Order | None:
    entries = file.entries(source.encoding, Reading(keys=source.keys))
    return times.settle((line, item.get("at")) for line, found in entries for item in found.items)


def _space_for(found: Found, name: str, source: Source, reading: Reading) -> str | None:
    """None for what is another account's."""
    if source.account and found.account not in (None, source.account):
        reading.skip("messages of other accounts", len(found.items))
        return None
    if source.split and found.account:
        return checks.name(f"{name}/{found.account}", "The space of an account")
    return name


def _content(draft: Draft, item: Item, found: Found) -> list[object]:
    """What an id follows from. A conversation that was renamed between two exports is still the same."""
    metadata = "{}" if found.is_conversation else draft.content.metadata
    return [
        draft.content.text,
        draft.role,
        draft.speaker,
        draft.thread,
        metadata,
        draft.at if "at" in item else None,
    ]


def _is_named_person(draft: Draft) -> bool:
    return bool(roles.name_of(draft.speaker)) and roles.is_person(draft.role, draft.speaker)


def _with_role(item: Item, draft: Draft, me: str) -> Item:
    """The user loses their name, as in a live chat. Otherwise nothing said there would update these facts."""
    if str(draft.speaker).casefold() == me.casefold():
        return {**item, "role": "user", "speaker": None}
    return {**item, "role": SOMEONE_ELSE}
