"""What a past reply was shown.

No prompt is stored. A growing prompt leaves references from which its memory can be made again, word for
word, for as long as its sources stand. Any prompt leaves links to the memories that were recalled for it.
"""

from dataclasses import dataclass

from fieldmem_core.conversation import inserts
from fieldmem_core.conversation.inserts import Insert
from fieldmem_core.conversation.log import TurnLog
from fieldmem_core.inspection import cards
from fieldmem_core.inspection.cards import Related
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Snapshot
from fieldmem_core.store.tables import blocks, links, turns
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.store.tables.records import RecordRow


@dataclass(frozen=True, kw_only=True)
class Shown:
    text: str | None
    """All the memory in its prompt, that of earlier turns too. None if it cannot be made again."""
    tokens: int
    was_recorded: bool
    """Its prompt left references. Then a missing `text` means that a source has changed."""
    recalled: list[Related]


def shown_to(space: SpaceHandle, reply: RecordRow) -> Shown:
    log = TurnLog(space, reply.thread) if reply.thread else None
    with space.read() as snapshot:
        found = _inserts(snapshot, log, reply) if log else []
        text = _remade(snapshot, log, found) if log and found else None
        fed = links.sources(snapshot.db, [reply.key], LinkKind.FED)
        used = links.sources(snapshot.db, [reply.key], LinkKind.USED)
        recalled = cards.related(snapshot, "it rests on", used)
        recalled += cards.related(snapshot, "recalled for it", [key for key in fed if key not in used])
        if text is None:  # what is left of it, the sources of its profile among them
            others = dict.fromkeys(key for insert in found for key in insert.records if key not in fed)
            recalled += cards.related(snapshot, "also in its prompt", others)
    tokens = space.store.count_tokens(text) if text else 0
    return Shown(text=text, tokens=tokens, was_recorded=bool(found), recalled=recalled)


def _inserts(snapshot: Snapshot, log: TurnLog, reply: RecordRow) -> list[Insert]:
    """From the one that began its prompt to its own. Empty if one of them is lost."""
    thread = turns.of_thread(snapshot.db, log.key)
    own = next((turn for turn in reversed(thread) if turn.record == reply.key), None)
    if own is None or not own.inserted:
        return []
    by_key = {turn.key: turn for turn in thread}
    # Where a turn's parent is not known, it follows the last turn before it that still stands.
    standing_before: dict[int, int | None] = {}
    last = None
    for each in thread:
        standing_before[each.key] = last
        if not each.abandoned:
            last = each.key

    found: list[Insert] = []
    turn = by_key.get(own.key)
    while turn:
        insert = inserts.read(turn.inserted)
        if insert:
            found.append(insert)
            if insert.opens or insert.adopts:
                return found[::-1]
        elif turn is own or (turn.inserted and not turn.tool):
            break
        turn = by_key.get(turn.parent or standing_before[turn.key] or 0)
    return []


def _remade(snapshot: Snapshot, log: TurnLog, found: list[Insert]) -> str | None:
    sources = inserts.Sources(snapshot, log, (), blocks.read(snapshot.db, snapshot.key), found)
    parts = [sources.as_it_was(insert) for insert in found]
    return None if None in parts else "\n\n".join(filter(None, parts))
