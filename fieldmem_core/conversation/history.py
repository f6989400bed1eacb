"""The conversation that a prompt is made of: the caller's messages, and what the thread has stored."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldmem_core.conversation import branches
from fieldmem_core.conversation.log import DEFAULT_THREAD, TurnLog, as_it_stands, from_waiting, from_window
from fieldmem_core.runtime.transactions import Snapshot
from fieldmem_core.store.tables import records, turns, windows
from fieldmem_core.store.tables.turns import TurnRow
from fieldmem_core.values.messages import Message, is_reply, last_turn_start, system_gaps


class History(NamedTuple):
    messages: list[Message]
    """Those that could be shown."""
    rows: list[TurnRow | None]
    """For each of them, its row if the thread has seen it."""
    summary: str
    """Of the turns before them."""
    private: bool
    """Any of it is."""
    replaced: list[int]
    """The records that this turn takes the place of, such as the answer that it regenerates."""
    follows: int | None = None
    """The turn before the current one, if that ends the window and nothing before it is new."""
    older: Sequence[int] = ()
    """The records of earlier messages, which the model sees too."""


def whole(snapshot: Snapshot, log: TurnLog, messages: Sequence[Message], *, shows_older: bool) -> History:
    """For a caller that keeps its own history, which is shown as it is."""
    # Such a caller may commit only the words, and then no tool round is ever recognised.
    places = [place for place, each in enumerate(messages) if each.role == "user" or is_reply(each)]
    said = [messages[place] for place in places]
    seen = _recognised(snapshot, log, said, is_open=bool(places) and places[-1] < len(messages) - 1)
    rows: list[TurnRow | None] = [None] * len(messages)
    for place, row in zip(places, seen, strict=True):
        rows[place] = row
    gaps = {at for at, place in enumerate(places) if place and messages[place - 1].role == "system"}
    _, replaced = branches.about_to_leave(snapshot, log, said, seen, gaps)
    private = _is_private(snapshot, log, seen)
    older = windows.unchanged_records(snapshot.db, log.key) if shows_older and any(seen) else ()
    return History(list(messages), rows, "", private, replaced, _follows(snapshot, log, said, seen), older)


def to_trim(
    snapshot: Snapshot, log: TurnLog, messages: Sequence[Message], *, resume: bool, query: str | None
) -> History:
    """Less what is folded or forgotten. With `resume`, the stored turns come before all-new messages."""
    given = [message for message in messages if message.role != "system"]
    # Turns that wait for the store are new, however much they look like the last ones that it has.
    is_late = resume and log.space.store.late_writes.holds(log.space.name, log.thread)
    seen = log.recognise(snapshot, given, len(given)) if is_late else _recognised(snapshot, log, given)
    private = _is_private(snapshot, log, seen)
    window = windows.state(snapshot.db, log.key)
    summary = window.summary or ""
    rows = iter(seen)
    pairs = [(message, None if message.role == "system" else next(rows)) for message in messages]

    if resume and not any(seen):
        stored = [
            (message, entry.turn) for message, entry in from_window(windows.entries(snapshot.db, log.key))
        ]
        private |= any(row.private for _, row in stored)
        waiting = from_waiting(window)
        if given and waiting and log.digest(given[0]) == log.digest(waiting[0]):
            waiting = []  # a retry
        start = next((place for place, each in enumerate(messages) if each.role != "system"), len(messages))
        pairs[start:start] = [*stored, *((message, None) for message in waiting)]
        said = [turn for turn in pairs if turn[0].role != "system" or turn[1]]
        if query and said and is_reply(said[-1][0]):  # some engines put the question only with its reply
            asked = Message("user", query)
            said.append((asked, log.recognise_rerun(snapshot, [asked], 1, said[-1][1])[0]))
        _, replaced = branches.about_to_leave(snapshot, log, [m for m, _ in said], [r for _, r in said], ())
        is_summary_true = True
    else:
        leaving, replaced = branches.about_to_leave(snapshot, log, given, seen, system_gaps(messages))
        continues = resume or any(row.folded for row in seen if row)
        is_summary_true = continues and not windows.any_folded(snapshot.db, list(leaving))
        pairs = _standing(pairs, skip_folded=is_summary_true)
    if not is_summary_true:
        summary = ""
    if summary and not private:
        private = _window_is_private(snapshot, log)
    shown = [message for message, _ in pairs]
    follows = _follows(snapshot, log, given, seen)
    return History(shown, [row for _, row in pairs], summary, private, replaced, follows)


def _standing(
    pairs: Sequence[tuple[Message, TurnRow | None]], *, skip_folded: bool
) -> list[tuple[Message, TurnRow | None]]:
    kept = []
    is_folded = False
    for message, row in pairs:
        if row:
            is_folded = skip_folded and bool(row.folded)
        is_notification = message.role == "system" and message._kept == ""
        if not (is_folded and (row or is_notification)) and (standing := as_it_stands(message, row)):
            kept.append((standing, row))
    return kept


def _recognised(
    snapshot: Snapshot, log: TurnLog, messages: Sequence[Message], *, is_open: bool = False
) -> list[TurnRow | None]:
    is_answered = bool(messages) and is_reply(messages[-1]) and not is_open
    return log.recognise(snapshot, messages, 0 if is_answered else len(messages) - last_turn_start(messages))


def _follows(
    snapshot: Snapshot, log: TurnLog, messages: Sequence[Message], seen: Sequence[TurnRow | None]
) -> int | None:
    start = last_turn_start(messages)
    is_known = all(
        (row.thread == log.key and not row.abandoned) if row else not (message.content or message.tool_calls)
        for message, row in zip(messages[:start], seen, strict=False)
    )
    last = turns.last_shown(snapshot.db, log.key) if start and is_known else None
    previous = seen[start - 1] if start else None
    if last and previous and last.key == previous.key and not turns.has_child(snapshot.db, last.key):
        return last.key
    return None


def _is_private(snapshot: Snapshot, log: TurnLog, seen: Sequence[TurnRow | None]) -> bool:
    """The caller may have trimmed or summarised private turns. Unrelated runs share the default thread."""
    if any(row.private for row in seen if row):
        return True
    return (any(seen) or log.thread != DEFAULT_THREAD) and _window_is_private(snapshot, log)


def _window_is_private(snapshot: Snapshot, log: TurnLog) -> bool:
    return records.any_private(snapshot.db, snapshot.key) and windows.holds_private(snapshot.db, log.key)
