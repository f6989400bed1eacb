"""The end of a turn: store what is new, and keep the thread's window."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from fieldmem_core.conversation import summary
from fieldmem_core.conversation import trim as recent
from fieldmem_core.conversation.log import (
    TurnLog,
    as_it_stands,
    encode,
    from_window,
    is_spoken,
    read_waiting,
    to_json,
)
from fieldmem_core.errors import ModelError
from fieldmem_core.retention import upkeep
from fieldmem_core.skills import episodes
from fieldmem_core.store.tables import records, spaces, turns
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values.messages import Message, steps_of
from fieldmem_core.values.records import Record

log = logging.getLogger("fieldmem")


class _Change:
    """One transaction on a thread."""

    def __init__(self, thread: TurnLog, db: Connection, space: SpaceRow) -> None:
        self.thread, self.db, self.space = thread, db, space
        state = turns.open_window(db, thread.key, space.key)
        self.waiting = read_waiting(state)
        self.added: list[records.Row] = []

    def store(self, messages: Sequence[Message], fresh: int, *, exactly: bool = False) -> None:
        """Store the new messages and show them in the window; with `exactly`, it shows no others."""
        db, key = self.db, self.thread.key
        seen = self.thread.recognise_rerun(db, messages, fresh)
        logged, added = self.thread.store(db, self.space, messages, seen)
        self._note_episode(messages, seen, added, self._note_echo(messages, added))
        rows = records.by_key(db, list(added.values()))
        self.added += [rows[record] for record in added.values()]
        standing = {
            turn: m for turn, m, row in zip(logged, messages, seen, strict=True) if as_it_stands(m, row)
        }
        places = {row.key: row.place for row in seen if row and row.thread == key and row.place}
        if exactly:
            places = self._common_start(list(standing))
        new = {turn: message for turn, message in standing.items() if turn not in places}
        if exactly or (new and places):  # a resent history that goes on differently has left a branch behind
            turns.cut_window(db, key, max(places.values(), default=0))
        turns.show(
            db,
            key,
            {turn: to_json(encode(m, with_text=not is_spoken(m))) for turn, m in new.items()},
        )

    def store_waiting(self) -> None:
        if self.waiting:
            self.store(self.waiting, len(self.waiting))
            self.waiting = []

    def _common_start(self, wanted: Sequence[int]) -> dict[int, int]:
        places = {}
        for row, turn in zip(
            turns.in_window(self.db, self.thread.key, folded_too=True), wanted, strict=False
        ):
            if row.turn != turn:
                break
            places[turn] = row.key
        return places

    def _note_episode(
        self,
        messages: Sequence[Message],
        seen: Sequence[turns.Row | None],
        added: dict[int, int],
        shown: Sequence[records.Row],
    ) -> None:
        """Only with a new reply, so that resending a turn neither doubles its episode nor brings it back."""
        start, engine = recent.last_turn_start(messages), self.thread.engine
        if len(messages) - 1 not in added or messages[-1].tool_calls or messages[start].role != "user":
            return
        asked = added.get(start) or ((row := seen[start]) and row.record)
        if asked and engine.settings.episodes and (steps := steps_of(messages[start:])):
            episodes.of_turn(engine, self.db, self.space, asked, steps, shown)

    def _note_echo(self, messages: Sequence[Message], added: dict[int, int]) -> list[records.Row]:
        """Link the memories in the last prompt to the replies that they fed, and count their use.

        Returns those that were used, or are private.
        """
        start = recent.last_turn_start(messages)
        replies = [key for i, key in added.items() if i >= start and messages[i].role == "assistant"]
        prompts = self.thread.engine.prompts
        if replies and (last := prompts.get(self.thread.key)):
            prompts.put(
                self.thread.key, last._replace(shown=[], used=[])
            )  # they fed this reply, not the next
            shown = records.by_key(self.db, last.shown)
            records.link(self.db, records.FED, list(shown), replies)
            if any(row.private for row in shown.values()):  # the reply may repeat it
                records.change(self.db, self.space, replies, private=True)
            engine, used = self.thread.engine, [key for key in last.used if key in shown]
            upkeep.note_uses(engine, self.db, self.thread.space, self.space, used, engine.now(self.space))
            return [row for key, row in shown.items() if key in used or row.private]
        return []


@contextmanager
def _changing(thread: TurnLog) -> Iterator[_Change]:
    engine = thread.engine
    with engine.database.write(thread.space) as db:
        change = _Change(thread, db, spaces.advance(db, thread.space))
        before = list(change.waiting)
        yield change
        if change.waiting != before:
            waiting = [encode(message, with_text=True) for message in change.waiting]
            turns.set_state(db, thread.key, waiting=to_json(waiting) if waiting else None)
    if change.added:
        upkeep.after_write(engine, thread.space, change.space, [row.id for row in change.added])
        _fold(thread)


def commit(thread: TurnLog, messages: Sequence[Message], fresh: int) -> list[Record]:
    spoken = [message for message in messages if message.role != "system"]
    fresh = sum(message.role != "system" for message in messages[max(0, len(messages) - fresh) :])
    if not spoken:
        return []
    with _changing(thread) as change:
        change.store(spoken, fresh)
    return [records.to_record(records.as_mapping(row), thread.space) for row in change.added]


def put(thread: TurnLog, messages: Sequence[Message]) -> None:
    with _changing(thread) as change:
        for message in messages:
            if message.role == "user":
                if change.waiting and change.waiting[0].content == message.content:
                    change.waiting = []  # the model failed, and this is the retry
                change.store_waiting()
            change.waiting.append(message)
            if message.role == "system" or (message.role == "assistant" and not message.tool_calls):
                change.store_waiting()


def replace(thread: TurnLog, messages: Sequence[Message]) -> None:
    unanswered = 1 if messages and messages[-1].role == "user" else 0
    with _changing(thread) as change:
        # A last question that was stored before belongs to the history; a new one waits for its reply.
        if unanswered and thread.recognise(change.db, messages, 0)[-1]:
            unanswered = 0
        change.store(messages[: len(messages) - unanswered], 0, exactly=True)
        change.waiting = list(messages[len(messages) - unanswered :])


def reset(thread: TurnLog) -> None:
    with _changing(thread) as change:
        change.store_waiting()
        change.store([], 0, exactly=True)


def conversation(thread: TurnLog) -> list[Message]:
    with thread.engine.database.read() as db:
        state = turns.state(db, thread.key)
        shown = from_window(turns.in_window(db, thread.key, folded_too=True))
    return [message for message, _ in shown] + read_waiting(state)


def _fold(thread: TurnLog) -> None:
    """Once the turns outgrow their room in the last prompt, fold the older half into the summary."""
    engine, count = thread.engine, thread.engine.count_tokens
    last = engine.prompts.get(thread.key)
    if last is None or last.summary_tokens <= 0:
        return
    with engine.database.read() as db:
        state, rows = turns.state(db, thread.key), turns.in_window(db, thread.key)
    pairs = [pair for pair in from_window(rows) if pair[0].role != "system"]
    messages = [message for message, _ in pairs]
    if state is None or recent.cost(messages, count) <= last.turn_tokens:
        return
    start = min(
        recent.first_that_fits(messages, last.turn_tokens // 2, count), recent.last_turn_start(messages)
    )
    if start == 0:
        return
    arguments = (state.summary or "", messages[:start], last.summary_tokens, count)
    text = None
    if engine.settings.llm:
        try:
            text = summary.by_llm(engine.settings.llm, *arguments)
        except ModelError as error:
            log.warning("Summarised extractively instead. %s", error)
    text = text or summary.extractive(*arguments)
    with engine.database.write(thread.space) as db:
        # The LLM took its time. If a turn was forgotten or folded meanwhile, a later commit folds again.
        if turns.in_window(db, thread.key)[: len(rows)] == rows:
            turns.fold(db, thread.key, [row.key for _, row in pairs[:start]], text)
