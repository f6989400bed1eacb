"""The end of a turn: store what is new, and keep the thread's window."""

import dataclasses
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from fieldmem_core.conversation import branches, fold, inserts, reactions, shown
from fieldmem_core.conversation.kept import of_value as kept_text
from fieldmem_core.conversation.log import (
    Seen,
    TurnLog,
    as_it_stands,
    from_waiting,
    from_window,
    is_withheld,
    to_payload,
    to_waiting,
)
from fieldmem_core.conversation.shown import Shown, Told
from fieldmem_core.lessons import drafts
from fieldmem_core.memories import provenance, receipts
from fieldmem_core.memories.provenance import Sources
from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.skills import episodes
from fieldmem_core.store.tables import turns, windows
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.store.tables.turns import TurnRow
from fieldmem_core.text import credentials
from fieldmem_core.values.attempts import Attempt, attempts_of, start_of
from fieldmem_core.values.messages import (
    Message,
    calls_of,
    is_reply,
    last_turn_start,
    results_of,
    system_gaps,
)
from fieldmem_core.values.own_tools import written_by_tools
from fieldmem_core.values.receipt import Receipt
from fieldmem_core.values.records import Record


def commit(log: TurnLog, messages: Sequence[Message], fresh: int, told: Told) -> list[Record]:
    conversation = [message for message in messages if message.role != "system"]
    if not conversation:
        return []
    fresh = sum(message.role != "system" for message in messages[max(0, len(messages) - fresh) :])
    with _changing(log, shown.look_up(log, conversation, fresh, told)) as change:
        before = None
        if told.receipt and told.receipt._follows and fresh == len(conversation):
            last = turns.last_shown(change.tx.db, log.key)
            before = last if last and last.key == told.receipt._follows else None
        change.store(conversation, fresh, gaps=system_gaps(messages), before=before)
    return [row.to_record(log.space.name) for row in change.added]


def with_ids(log: TurnLog, messages: Sequence[Message], fresh: int, idempotency_key: str) -> list[Message]:
    """Gives the fresh messages the ids that a retry gives them too, and by which it is recognised.

    Other words get other ids, so a key that is used twice by mistake does not count as an edit.
    """
    first = max(0, len(messages) - fresh)
    write = log.seal(log.thread, idempotency_key, *(log.digest(each).hex() for each in messages[first:]))
    identified = (
        dataclasses.replace(message, id=message.id or log.seal(write, str(place)))
        for place, message in enumerate(messages[first:])
    )
    return [*messages[:first], *identified]


def put(log: TurnLog, messages: Sequence[Message], told: Told) -> None:
    with _changing(log, _look_up_after_waiting(log, messages, told)) as change:
        for message in messages:
            if message.role == "user":
                if change.waiting and log.digest(change.waiting[0]) == log.digest(message):
                    change.waiting = []  # the model failed, and this is the retry
                change.store_waiting()
            change.waiting.append(message)
            if message.role == "system" or is_reply(message):
                change.store_waiting()


def replace(log: TurnLog, messages: Sequence[Message]) -> None:
    with _changing(log, shown.look_up(log, messages, 0, Told())) as change:
        # A last question that was stored before belongs to the history; a new one waits for its reply.
        waits = (
            bool(messages) and messages[-1].role == "user" and not log.recognise(change.tx, messages, 0)[-1]
        )
        history = messages[:-1] if waits else messages
        after_system = {place + 1 for place, message in enumerate(history) if message.role == "system"}
        change.store(history, 0, exactly=True, gaps=after_system)
        change.waiting = list(messages[len(history) :])


def reset(log: TurnLog) -> None:
    with _changing(log, _look_up_after_waiting(log, [], Told())) as change:
        change.store_waiting()
        change.store([], 0, exactly=True)


def conversation(log: TurnLog) -> list[Message]:
    with log.space.read() as snapshot:
        window = windows.state(snapshot.db, log.key)
        entries = windows.entries(snapshot.db, log.key, folded_too=True)
    return [message for message, _ in from_window(entries)] + from_waiting(window)


def ends_with(log: TurnLog, messages: Sequence[Message], count: int) -> bool:
    """Whether the conversation has `count` messages, of which these are the last."""
    with log.space.read() as snapshot:
        if windows.state(snapshot.db, log.key).waiting or windows.size(snapshot.db, log.key) != count:
            return False
        rows = log.recognise(snapshot, messages, 0)
        last = turns.last_shown(snapshot.db, log.key)
    return all(row and row.place for row in rows) and rows[-1:] == [last]


def _look_up_after_waiting(log: TurnLog, messages: Sequence[Message], told: Told) -> Shown:
    """These messages go on from those that wait for their reply."""
    with log.space.read() as snapshot:
        turn = [*from_waiting(windows.state(snapshot.db, log.key)), *messages]
    return shown.look_up(log, turn, len(turn), told)


class _Change:
    """One transaction on a thread."""

    def __init__(self, log: TurnLog, tx: Transaction, shown: Shown) -> None:
        self.tx = tx
        self._log = log
        self._shown = shown
        self.waiting = from_waiting(windows.open_window(tx.db, log.key, tx.row))
        self.added: list[RecordRow] = []

    def store(
        self,
        messages: Sequence[Message],
        fresh: int,
        *,
        exactly: bool = False,
        gaps: Collection[int] = (),
        before: TurnRow | None = None,
    ) -> None:
        """Store the new messages and show them in the window; with `exactly`, it shows no others.

        `gaps` and `before` are those of `branches.course`.
        """
        log = self._log
        seen = log.recognise_rerun(self.tx, messages, fresh, before)
        way = branches.course(self.tx, log, messages, seen, gaps=gaps, before=before)
        kept = [
            each if row and row.place else log.as_kept(each) for each, row in zip(messages, seen, strict=True)
        ]
        by_reply = self._shown.for_replies(messages, seen)
        sources = {place: Sources.shown_by(self.tx, receipt) for place, receipt in by_reply.items()}
        logged, added = log.store(
            self.tx, kept, seen, sources, lambda place, keys: branches.parent_at(place, way, keys, seen)
        )
        self.added += added.values()
        if replies := [place for place in by_reply if place in added]:
            self._count_uses(by_reply[replies[-1]], sources[replies[-1]])
        for place in replies:
            if by_reply[place].private:
                self._hide_notes(messages[last_turn_start(messages[:place]) : place + 1], sources[place])
        # Only with a new reply, so that resending a turn neither doubles its episode nor brings it back.
        if len(messages) - 1 in replies and is_reply(messages[-1]):
            self._note_episode(kept, seen, added, by_reply[replies[-1]])
        self._note_insert(messages, kept, logged)
        if not exactly and messages and is_reply(messages[-1]) and not seen[-1]:
            turns.note_said(self.tx.db, logged[-1])
        if not exactly:
            self._note_reaction(messages, logged, added)
        resumed = (place for place, row in enumerate(seen) if row and row.abandoned)
        self._show(kept, seen, logged, exactly, min((*way.edited, *resumed), default=len(messages)))
        branches.follow(self.tx, log, logged, way)

    def store_waiting(self) -> None:
        if self.waiting:
            self.store(self.waiting, len(self.waiting), before=turns.last_shown(self.tx.db, self._log.key))
            self.waiting = []

    def _note_insert(
        self, messages: Sequence[Message], kept: Sequence[Message], logged: Sequence[int]
    ) -> None:
        """Keep what the last turn's prompt added, for the prompts that will extend it."""
        start = last_turn_start(messages)
        receipt = self._shown.prompts.get(messages[start].content) if messages else None
        written = [
            logged[place] for place in range(start, len(messages)) if messages[place].role == "assistant"
        ]
        if not (written and receipt and receipt._insert):
            return
        insert = inserts.read(receipt._insert)
        is_its_own = insert and insert.asked == self._log.digest(messages[start]).hex()
        # A window that holds other tool rounds than the model saw cannot give the same prompt again.
        rounds = slice(start + 1, -1)
        differs = (
            any(message.altered for message in messages[rounds])
            or kept[rounds] != list(messages[rounds])
            or kept[-1].extra != messages[-1].extra
        )
        is_lost = not is_its_own or (insert and insert.before and differs)
        turns.set_inserted(self.tx.db, written, turns.LOST)
        if not is_lost:
            turns.set_inserted(self.tx.db, written[-1:], receipt._insert.encode())

    def _count_uses(self, receipt: Receipt, sources: Sources) -> None:
        # The assistant's own words are echoes: recalling one strengthens neither it nor what it repeats.
        upkeep.note_uses(
            self.tx, [row for row in sources.fed_by if row.id in receipt.used and row.role != "assistant"]
        )

    def _hide_notes(self, turn: Sequence[Message], sources: Sources) -> None:
        """What the model wrote with its memory tools in a turn is as private as its reply."""
        private_sources = sources._replace(fed_by=[row for row in sources.fed_by if row.private])
        for row in self.tx.by_id(written_by_tools(calls_of(turn), results_of(turn))).values():
            if not row.verified:
                provenance.add_sources(self.tx, row, private_sources)

    def _note_episode(
        self, messages: Sequence[Message], seen: Seen, added: Mapping[int, RecordRow], receipt: Receipt
    ) -> None:
        start = last_turn_start(messages)
        attempts = attempts_of(messages[start:])
        if not (attempts and self.tx.store.settings.episodes and messages[start].role == "user"):
            return
        question = added.get(start)
        resent = seen[start]
        if resent and resent.record:
            question = self.tx.by_key([resent.record])[resent.record]
        if question:
            attempts = list(map(self._as_kept, attempts))
            episode = episodes.of_turn(self.tx, question, attempts, receipt)
            drafts.weigh_by_calls(self.tx, list(self.tx.by_id(receipt.used).values()), attempts)
            drafts.from_failures(self.tx, question, attempts, episode.private)
            self._log.note_something_to_learn(self.tx)

    def _as_kept(self, attempt: Attempt) -> Attempt:
        settings = self.tx.store.settings
        step, error = attempt.step, kept_text(self.tx.redact(attempt.error, refusing=False), settings)
        if settings.mask_credentials:
            step, error = credentials.without_secret_arguments(step, error)
        return attempt._replace(step=step, error=start_of(error))

    def _note_reaction(
        self, messages: Sequence[Message], logged: Sequence[int], added: Mapping[int, RecordRow]
    ) -> None:
        """Only that of the turn that has just been taken, and not of each turn of a history."""
        start = last_turn_start(messages)
        if start not in added or added[start].role != "user":
            return
        last = None if start else turns.last_shown(self.tx.db, self._log.key)
        if reply := logged[start - 1] if start else last and last.key:
            self.tx.after_commit(partial(reactions.heed, self._log, reply, added[start]))

    def _show(
        self, messages: Sequence[Message], seen: Seen, logged: Sequence[int], exactly: bool, first_edit: int
    ) -> None:
        """Bring the window up to these messages. Those after an edited one are put after its new version."""
        thread = self._log.key
        standing = {
            turn: kept
            for turn, message, row in zip(logged, messages, seen, strict=True)
            if not is_withheld(message) and (kept := as_it_stands(message, row))
        }
        if exactly:
            places = self._common_start(list(standing))
        else:
            places = {
                row.key: row.place for row in seen[:first_edit] if row and row.thread == thread and row.place
            }
        new = {
            turn: to_payload(self._log.as_kept(message))
            for turn, message in standing.items()
            if turn not in places
        }
        if exactly or (new and places):  # a resent history that goes on differently has left a branch behind
            windows.cut(self.tx.db, thread, max(places.values(), default=0))
        windows.take_out(self.tx.db, [row.key for row in seen[first_edit:] if row and row.key in new])
        windows.append(self.tx.db, thread, new)

    def _common_start(self, wanted: Sequence[int]) -> dict[int, int]:
        """The places of the turns with which both the window and `wanted` begin."""
        places = {}
        for entry, turn in zip(
            windows.entries(self.tx.db, self._log.key, folded_too=True), wanted, strict=False
        ):
            if entry.turn.key != turn:
                break
            places[turn] = entry.place
        return places


@contextmanager
def _changing(log: TurnLog, shown: Shown) -> Iterator[_Change]:
    with log.space.write() as tx:
        change = _Change(log, tx, shown)
        waiting_before = list(change.waiting)
        yield change
        if change.waiting != waiting_before:
            windows.set_waiting(tx.db, log.key, to_waiting(list(map(log.as_kept, change.waiting))))
        if change.added:
            upkeep.after_write(tx, change.added)
            tx.after_commit(partial(fold.if_outgrown, log, next(reversed(shown.prompts.values()), None)))
        if any(row.role == "assistant" for row in change.added):
            for question in shown.prompts:
                tx.after_commit(partial(receipts.discard, log.space, question, log.thread))
