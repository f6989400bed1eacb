"""The end of a turn: store what is new, and keep the thread's window."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from fieldmem_core.conversation import fold, shown
from fieldmem_core.conversation.log import (
    Seen,
    TurnLog,
    as_it_stands,
    from_waiting,
    from_window,
    to_payload,
    to_waiting,
)
from fieldmem_core.conversation.shown import Shown, Told
from fieldmem_core.memories import provenance, receipts
from fieldmem_core.memories.provenance import Sources
from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.skills import episodes
from fieldmem_core.store.tables import windows
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.values.messages import Message, calls_of, is_reply, last_turn_start, results_of, steps_of
from fieldmem_core.values.own_tools import written_by_tools
from fieldmem_core.values.receipt import Receipt
from fieldmem_core.values.records import Record


def commit(log: TurnLog, messages: Sequence[Message], fresh: int, told: Told) -> list[Record]:
    conversation = [message for message in messages if message.role != "system"]
    if not conversation:
        return []
    fresh = sum(message.role != "system" for message in messages[max(0, len(messages) - fresh) :])
    with _changing(log, shown.look_up(log, conversation, fresh, told)) as change:
        change.store(conversation, fresh)
    return [row.to_record(log.space.name) for row in change.added]


def put(log: TurnLog, messages: Sequence[Message], told: Told) -> None:
    with _changing(log, _look_up_after_waiting(log, messages, told)) as change:
        for message in messages:
            if message.role == "user":
                if change.waiting and change.waiting[0].content == message.content:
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
        change.store(history, 0, exactly=True)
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

    def store(self, messages: Sequence[Message], fresh: int, *, exactly: bool = False) -> None:
        """Store the new messages and show them in the window; with `exactly`, it shows no others."""
        seen = self._log.recognise_rerun(self.tx, messages, fresh)
        by_reply = self._shown.for_replies(messages, seen)
        sources = {place: Sources.shown_by(self.tx, receipt) for place, receipt in by_reply.items()}
        logged, added = self._log.store(self.tx, messages, seen, sources)
        self.added += added.values()
        if replies := [place for place in by_reply if place in added]:
            self._count_uses(by_reply[replies[-1]], sources[replies[-1]])
        for place in replies:
            if by_reply[place].private:
                self._hide_notes(messages[last_turn_start(messages[:place]) : place + 1], sources[place])
        # Only with a new reply, so that resending a turn neither doubles its episode nor brings it back.
        if len(messages) - 1 in replies and is_reply(messages[-1]):
            self._note_episode(messages, seen, added, by_reply[replies[-1]])
        self._show(messages, seen, logged, exactly)

    def store_waiting(self) -> None:
        if self.waiting:
            self.store(self.waiting, len(self.waiting))
            self.waiting = []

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
        steps = steps_of(messages[start:])
        if not (steps and self.tx.store.settings.episodes and messages[start].role == "user"):
            return
        question = added.get(start)
        resent = seen[start]
        if resent and resent.record:
            question = self.tx.by_key([resent.record])[resent.record]
        if question:
            episodes.of_turn(self.tx, question, steps, receipt)

    def _show(self, messages: Sequence[Message], seen: Seen, logged: Sequence[int], exactly: bool) -> None:
        """Bring the window up to these messages."""
        thread = self._log.key
        standing = {
            turn: kept
            for turn, message, row in zip(logged, messages, seen, strict=True)
            if (kept := as_it_stands(message, row))
        }
        if exactly:
            places = self._common_start(list(standing))
        else:
            places = {row.key: row.place for row in seen if row and row.thread == thread and row.place}
        new = {turn: to_payload(message) for turn, message in standing.items() if turn not in places}
        if exactly or (new and places):  # a resent history that goes on differently has left a branch behind
            windows.cut(self.tx.db, thread, max(places.values(), default=0))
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
            windows.set_waiting(tx.db, log.key, to_waiting(change.waiting))
        if change.added:
            upkeep.after_write(tx, change.added)
            tx.after_commit(partial(fold.if_outgrown, log, next(reversed(shown.prompts.values()), None)))
        if any(row.role == "assistant" for row in change.added):
            for question in shown.prompts:
                tx.after_commit(partial(receipts.discard, log.space, question, log.thread))
