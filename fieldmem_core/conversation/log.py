"""What a thread has seen: recognising resent messages, and storing new ones once."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import date
from typing import Any, NamedTuple

from fieldmem_core.conversation import kept
from fieldmem_core.conversation.align import align
from fieldmem_core.errors import InputError
from fieldmem_core.memories import provenance
from fieldmem_core.memories.draft import make_draft
from fieldmem_core.memories.provenance import NO_SOURCES, Sources
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Snapshot, Transaction
from fieldmem_core.store.tables import spaces, threads, turns, windows
from fieldmem_core.store.tables.records import Draft, RecordRow
from fieldmem_core.store.tables.threads import DigestKey
from fieldmem_core.store.tables.turns import TurnRow
from fieldmem_core.store.tables.windows import Entry, WindowRow
from fieldmem_core.text.truncate import shorten
from fieldmem_core.values.arguments import Item
from fieldmem_core.values.checks import MAX_TEXT
from fieldmem_core.values.messages import Message, ToolCall, last_turn_start
from fieldmem_core.values.roles import SPEAKING_ROLES

log = logging.getLogger("fieldmem")

DEFAULT_THREAD = "default"

_LONG_RUN = 40  # messages, which do not repeat by chance
_MOST_SKIPPED = 4  # rows for each message, since a caller may leave out the tool rounds

Seen = Sequence[TurnRow | None]
"""For each of a list of messages, its row if the thread has seen it before."""


class Logged(NamedTuple):
    turns: list[int]
    """The key of every message's turn."""
    added: dict[int, RecordRow]
    """The new records, by their message's place."""


def is_spoken(message: Message) -> bool:
    """Only what user and assistant said is a memory: instructions and tool results are not."""
    return message.role in SPEAKING_ROLES and bool(message.content.strip()) and message._kept != ""


def is_withheld(message: Message) -> bool:
    """It did not pass a guardrail, or nobody said it. It is logged, so that a resend does not store it."""
    return message._kept == ""


class TurnLog:
    """Made anew for each call, since an import may give a space another key to its digests."""

    def __init__(self, space: SpaceHandle, thread: str, *, learns: bool = False) -> None:
        """With `learns`, its episodes are consolidated without being asked."""
        self._learns = learns
        self.space = space
        self.thread = thread
        database = space.store.database
        with database.read() as db:
            self._digest_key = threads.digest_key(database, db, space.name)
        self.key = self._digest_key.thread(thread)

    def recognise(self, snapshot: Snapshot, messages: Sequence[Message], fresh: int) -> list[TurnRow | None]:
        """For each message, its row if it was seen before. The last `fresh` are known only by their ids."""
        digests = [self.digest(message) for message in messages]
        resent = digests[: max(0, len(messages) - fresh)]
        if len(resent) >= _LONG_RUN and (latest := self._as_the_latest(snapshot, resent)):
            return [*latest, *self.recognise(snapshot, messages[len(resent) :], fresh)]
        id_digests = list(map(self._id_digest, messages, digests))
        rows = turns.by_id_digest(snapshot.db, [digest for digest in id_digests if digest])
        # This thread's own row wins over that of a thread that it was forked from.
        by_id = {
            row.id_digest: row for row in sorted(rows, key=lambda row: (row.thread == self.key, row.key))
        }
        found = [by_id.get(digest) for digest in id_digests]
        if None in found[: len(resent)]:
            taken = {row.key for row in found if row}
            for place, row in enumerate(self._by_place(snapshot, messages, resent)):
                if found[place] is None and row and row.key not in taken:
                    found[place] = row
        return found

    def recognise_rerun(
        self, snapshot: Snapshot, messages: Sequence[Message], fresh: int, before: TurnRow | None = None
    ) -> list[TurnRow | None]:
        """Also knows fresh messages that repeat what followed the same history before, as a retry does.

        `before` is the turn that the first message follows.
        """
        found = self.recognise(snapshot, messages, fresh)
        for place in range(max(0, len(messages) - fresh), len(messages)):
            previous = found[place - 1] if place else before
            if found[place] is None and previous and previous.thread == self.key:
                found[place] = turns.repeating(
                    snapshot.db, self.key, previous.key, self.digest(messages[place])
                )
            row = found[place]
            if row and row.withdrawn and not (row.spoken or row.tool) and is_spoken(messages[place]):
                found[place] = None  # it was blocked then, and has passed now
        return found

    def as_kept(self, message: Message) -> Message:
        """As it is stored. It is still known by the digest of what was sent."""
        stored = kept.of_message(message, self.space.settings)
        if stored is message:
            return message
        is_empty = not (stored.content.strip() or stored.tool_calls or stored.role == "tool")
        return replace(stored, _digest=self.digest(message).hex(), _kept="" if is_empty else None)

    def store(
        self,
        tx: Transaction,
        messages: Sequence[Message],
        seen: Seen,
        sources: Mapping[int, Sources],
        parent_at: Callable[[int, Sequence[int]], int | None],
    ) -> Logged:
        """Log the messages not yet seen, which must be as they are kept.

        Args:
            sources: Those of the new replies, by place.
            parent_at: Is given a place, and the turns of the messages before it.
        """
        new = {
            place: message for place, message in enumerate(messages) if not seen[place] and is_spoken(message)
        }
        held = tx.by_id([message.id for message in new.values() if message.id])
        ids_taken = set(held)
        record_keys: dict[int, int] = {}
        drafts: dict[int, Draft] = {}
        for place, message in new.items():
            holder = held.get(message.id or "")
            if holder and holder.text == message.content:  # the caller has added it already
                record_keys[place] = holder.key
            else:
                drafts[place] = self._draft(tx, message, None if message.id in ids_taken else message.id)
                ids_taken.add(drafts[place].id)
        rows = provenance.derive_all(
            tx, [(draft, sources.get(place, NO_SOURCES)) for place, draft in drafts.items()]
        )
        added = dict(zip(drafts, rows, strict=True))
        record_keys |= {place: row.key for place, row in added.items()}
        logged: list[int] = []
        for place, (message, row) in enumerate(zip(messages, seen, strict=True)):
            if row and row.thread == self.key:
                logged.append(row.key)
            else:
                logged.append(self._log(tx, message, row, record_keys.get(place), parent_at(place, logged)))
        return Logged(logged, added)

    def note_something_to_learn(self, tx: Transaction) -> None:
        if self._learns:
            spaces.add_unlearned(tx.db, tx.key, 1)

    def digest(self, message: Message) -> bytes:
        return bytes.fromhex(message._digest) if message._digest else digest_of(self._digest_key, message)

    def has_same_id(self, message: Message, row: TurnRow) -> bool:
        """A framework may give a resent message a new id each time."""
        return bool(message.id) and self._id_digest(message, self.digest(message)) == row.id_digest

    def seal(self, *parts: str) -> str:
        """A digest that only this store can make, for this space."""
        return self._digest_key.seal(*parts).hex()

    def _as_the_latest(self, snapshot: Snapshot, digests: list[bytes]) -> list[TurnRow] | None:
        """The usual long history is what the thread saw last. Finding that out takes no search."""
        wanted = set(digests)
        for limit in (len(digests), _MOST_SKIPPED * len(digests)):
            rows = turns.latest(snapshot.db, self.key, limit)
            given = [row for row in rows if row.digest in wanted][-len(digests) :]
            if [row.digest for row in given] == digests:
                return given
            if len(rows) < limit:
                break
        return None

    def _by_place(
        self, snapshot: Snapshot, messages: Sequence[Message], digests: Sequence[bytes]
    ) -> list[TurnRow | None]:
        """Messages without ids are known by where they stand in the resent history."""
        known = turns.by_digest(snapshot.db, self.key, set(digests))
        erased_until = threads.erased_until(snapshot.db, self.key) if known else 0
        standing = [pair for pair in known if pair[0].key > erased_until]
        found = _aligned(standing, digests, turns.ends(snapshot.db, self.key, erased_until))
        _keep_to_branch(found, standing, digests, last_turn_start(messages))
        erased = known[: len(known) - len(standing)]
        if not erased:
            return found
        # After an erasure a user may well open as before, so the old opening alone is no resent history.
        first, _ = turns.ends(snapshot.db, self.key, 0)
        resent = _aligned(erased, digests, [erased_until])
        keys = [row.key for row in resent if row]
        roles = [message.role for message, row in zip(messages, resent, strict=False) if row]
        if keys[:1] == [first] and erased_until not in keys and "user" not in roles[:-1]:
            return found
        return [row or old for row, old in zip(found, resent, strict=True)]

    def _draft(self, tx: Transaction, message: Message, id: str | None) -> Draft:
        text = _within_limit(message.content)
        item = Item(
            text=text, id=id, role=message.role, speaker=message.name, thread=self.thread, at=message.at
        )
        return make_draft(item, tx.now, tx.zone)

    def _log(
        self, tx: Transaction, message: Message, row: TurnRow | None, record: int | None, parent: int | None
    ) -> int:
        digest = self.digest(message)
        # A row from another thread means a fork: the same record, or the same tombstone, serves both.
        turn = turns.log(
            tx.db,
            self.key,
            digest,
            id_digest=self._id_digest(message, digest),
            spoken=is_spoken(message),
            tool=bool(message.tool_calls) or message.role == "tool",
            withdrawn=is_withheld(message) or bool(row and row.withdrawn),
            cut=bool(row and row.cut),
            parent=parent,
            record=row.record if row else record,
        )
        if row and row.inserted:
            turns.set_inserted(tx.db, [turn], row.inserted)
        if message._digest and not is_withheld(message):  # a caller may resend it as the window has it
            turns.add_revised_digests(tx.db, turn, [digest_of(self._digest_key, message)])
        return turn

    def _id_digest(self, message: Message, digest: bytes) -> bytes | None:
        return self._digest_key.message_with_id(message.id, digest) if message.id else None


def digest_of(key: DigestKey, message: Message) -> bytes:
    call_ids = (call.id for call in message.tool_calls)
    return key.message(message.role, message.content, message.tool_call_id, *call_ids)


def _aligned(
    known: Sequence[tuple[TurnRow, bytes]], digests: Sequence[bytes], ends: Sequence[int | None]
) -> list[TurnRow | None]:
    end_places = [place for place, (row, _) in enumerate(known) if row.key in ends]
    places = align([digest for _, digest in known], digests, end_places)
    return [None if place is None else known[place][0] for place in places]


def _keep_to_branch(
    found: list[TurnRow | None],
    known: Sequence[tuple[TurnRow, bytes]],
    digests: Sequence[bytes],
    last_turn: int,
) -> None:
    """Alignment goes by the order of the log, in which the branches of a thread lie one after another."""
    children = {(row.parent, digest): row for row, digest in known}
    for place in range(1, len(found)):
        previous = found[place - 1]
        row = found[place]
        if previous and row and row.parent == previous.key:
            continue
        if previous and (child := children.get((previous.key, digests[place]))):
            found[place] = child
        elif row and not row.is_gone and (row.abandoned or (place > last_turn and not found[last_turn])):
            found[place] = None  # the same words as on another branch, or in reply to another question


def as_it_stands(message: Message, row: TurnRow | None) -> Message | None:
    """A seen message with its present text, less cut quotes; None if it was forgotten or archived."""
    if row is None:
        return message
    if row.is_gone:
        return None
    if row.cut and row.payload:
        left = from_payload(row.payload, row.text)
        return message.alter(content=left.content, tool_calls=left.tool_calls, extra=left.extra)
    if row.cut:
        message = message.alter(extra=None)
    if row.text is None or row.text.strip() == message.content.strip():
        return message
    return message.alter(content=row.text)


def to_payload(message: Message) -> str:
    """For the window. A spoken message's text is its record's, and is not kept twice."""
    return _to_json(_encode(message, "" if is_spoken(message) else message.content))


def encoded(message: Message) -> str:
    """As a payload, with whatever text it has."""
    return _to_json(_encode(message, message.content))


def cut(turn: int, payload: str, tx: Transaction) -> None:
    """Keep this in place of a payload that held a quote. A caller may resend the message either way."""
    windows.cut_payload(tx.db, turn, payload)
    message = from_payload(payload, None)
    if message.content:
        turns.add_revised_digests(tx.db, turn, [digest_of(tx.digest_key, message)])


def from_payload(payload: str, text: str | None) -> Message:
    """`text` is that of the message's record."""
    return _decode({"content": text or "", **json.loads(payload)})


def from_window(entries: Iterable[Entry]) -> list[tuple[Message, Entry]]:
    return [
        (from_payload(entry.payload, entry.turn.text), entry) for entry in entries if not entry.turn.is_gone
    ]


def to_waiting(messages: Sequence[Message]) -> str | None:
    """The messages must be as they are kept."""
    waiting = [
        _encode(message, message.content) | ({"_digest": message._digest} if message._digest else {})
        for message in messages
    ]
    return _to_json(waiting) if waiting else None


def from_waiting(window: WindowRow) -> list[Message]:
    return [_decode(values) for values in json.loads(window.waiting or "[]")]


def _encode(message: Message, content: str) -> dict[str, Any]:
    values = {
        "role": message.role,
        "content": content,
        "id": message.id,
        "name": message.name,
        "at": message.at.isoformat() if isinstance(message.at, date) else message.at,
        "tool_calls": [asdict(call) for call in message.tool_calls],
        "tool_call_id": message.tool_call_id,
        "extra": message.extra,
        "reasoning": message.reasoning,
        "failed": message.failed,
    }
    return {name: value for name, value in values.items() if value}


def _decode(values: dict[str, Any]) -> Message:
    calls = tuple(ToolCall(**call) for call in values.pop("tool_calls", ()))
    return Message(**values, tool_calls=calls)


def _to_json(value: object) -> str:
    try:
        return json.dumps(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"A message holds something that is not JSON: {error}.") from error


def _within_limit(text: str) -> str:
    """A refusal would come again with every resend of the thread, and no later turn would be stored."""
    if len(text) <= MAX_TEXT:
        return text
    log.warning(
        "A message of %d characters is stored without its middle; the limit is %d.", len(text), MAX_TEXT
    )
    return shorten(text, MAX_TEXT - 10)
