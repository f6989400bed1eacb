"""The start of a turn: what the model should see. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fieldmem_core.context import build
from fieldmem_core.conversation import budget, trim
from fieldmem_core.conversation.log import DEFAULT_THREAD, TurnLog, as_it_stands, from_waiting, from_window
from fieldmem_core.memories import receipts
from fieldmem_core.recall.request import Request
from fieldmem_core.runtime.transactions import Snapshot
from fieldmem_core.store.tables import blocks, records, windows
from fieldmem_core.store.tables.turns import TurnRow
from fieldmem_core.values import checks
from fieldmem_core.values.messages import Message, Prompt, is_reply, last_turn_start, results_of
from fieldmem_core.values.receipt import Receipt, Room
from fieldmem_core.values.records import MemoryContext

_LEAST_RECALL = 30  # tokens; the block's own markup takes about this many


@dataclass(frozen=True, kw_only=True)
class Options:
    """The arguments of `Thread.prepare`, checked."""

    budget: int
    trim: bool
    resume: bool
    warn: bool
    recall: bool
    shared: tuple[str, ...]
    query: str | None
    now: checks.When | None


class _Turn(NamedTuple):
    message: Message
    row: TurnRow | None = None
    """If the thread has seen it."""


class _Conversation(NamedTuple):
    turns: list[_Turn]
    """Those that could be shown."""
    summary: str
    """Of the turns before them."""
    private: bool
    """Any of it is."""


def prepare(log: TurnLog, messages: Sequence[Message], options: Options) -> Prompt:
    space = log.space
    count = space.store.count_tokens
    with space.read() as snapshot:
        core_blocks = blocks.read(snapshot.db, snapshot.key)
        conversation = _conversation(snapshot, log, messages, options)
    history = [turn.message for turn in conversation.turns]

    if options.trim:
        layout = budget.whole_window(
            history,
            core_blocks,
            conversation.summary,
            budget=options.budget,
            recall_tokens=space.settings.context_tokens + space.settings.profile_tokens,
            warn=options.warn,
            count=count,
        )
        kept = layout.turns
        in_view = conversation.turns[_window_start(history, kept) :]
        for_turns = trim.cost(kept, count)
        wrapping = trim.MESSAGE_TOKENS
    else:
        layout = budget.beside_history(core_blocks, options.budget, count)
        kept = history
        in_view = conversation.turns
        for_turns = wrapping = 0

    recalled = _recall(log, history, in_view, layout.recall_tokens, options)
    sections = [section for section in (*layout.sections, recalled.text) if section]
    while sections and for_turns + wrapping + count("\n\n".join(sections)) > options.budget:
        sections.pop()  # only a tokenizer that counts a whole as more than its parts gets here
    memory = "\n\n".join(sections)
    if recalled.text not in sections:
        recalled = MemoryContext("", [], 0)

    room = Room(max(layout.turn_tokens, 0), max(layout.summary_tokens, 0))
    saw_private = (
        conversation.private
        or recalled.receipt.private
        or receipts.of_tool_results(space.name, results_of(history)).private
    )
    receipt = (
        receipts.of_hits(space.name, recalled.hits)
        | receipts.of_tool_results(space.name, results_of(history[last_turn_start(history) :]))
        | Receipt(space.name, private=saw_private, _room=room)
    )
    space.store.rooms.put(log.key, room)
    for question in _open_questions(history, options):
        receipts.keep(space, question, receipt, snapshot.row, log.thread)
    tokens = for_turns + (wrapping + count(memory) if memory else 0)
    return Prompt(memory, kept, recalled.hits, tokens, receipt, recalled.profile)


def _conversation(
    snapshot: Snapshot, log: TurnLog, messages: Sequence[Message], options: Options
) -> _Conversation:
    system = [_Turn(message) for message in messages if message.role == "system"]
    given = [message for message in messages if message.role != "system"]
    is_answered = bool(given) and is_reply(given[-1])
    seen = log.recognise(snapshot, given, fresh=0 if is_answered else len(given) - last_turn_start(given))
    private = any(row.private for row in seen if row)
    # The caller may have trimmed or summarised private turns. Unrelated runs share the default thread,
    # though.
    if not private and (any(seen) or log.thread != DEFAULT_THREAD):
        private = _window_is_private(snapshot, log)
    if not options.trim:
        return _Conversation([*system, *map(_Turn, given, seen)], "", private)

    window = windows.state(snapshot.db, log.key)
    summary = window.summary or ""
    stored = []
    if options.resume and not any(seen):
        stored = [
            _Turn(message, entry.turn)
            for message, entry in from_window(windows.entries(snapshot.db, log.key))
        ]
        private |= any(turn.row.private for turn in stored if turn.row)
        waiting = from_waiting(window)
        is_retry = given and waiting and given[0].content == waiting[0].content
        if not is_retry:
            stored += map(_Turn, waiting)
    elif not options.resume and not any(row.folded for row in seen if row):
        summary = ""  # it sums up a conversation that these messages do not continue
    if summary and not private:
        private = _window_is_private(snapshot, log)

    resent = []
    for message, row in zip(given, seen, strict=True):
        standing = as_it_stands(message, row)
        if standing and not (row and row.folded):
            resent.append(_Turn(standing, row))
    return _Conversation([*system, *stored, *resent], summary, private)


def _window_is_private(snapshot: Snapshot, log: TurnLog) -> bool:
    return records.any_private(snapshot.db, snapshot.key) and windows.holds_private(snapshot.db, log.key)


def _window_start(history: Sequence[Message], kept: Sequence[Message]) -> int:
    """The window holds the last so many whole turns, or everything."""
    roles = [message.role for message in kept if message.role != "system"]
    if not roles:
        return len(history)
    if roles[0] != "user":
        return 0
    questions = [place for place, message in enumerate(history) if message.role == "user"]
    return questions[-roles.count("user")]


def _last_question(history: Sequence[Message]) -> str:
    return next((message.content for message in reversed(history) if message.role == "user"), "")


def _open_questions(history: Sequence[Message], options: Options) -> set[str]:
    """What the reply to this prompt may be committed with.

    Some engines pass the question only as the query.
    """
    questions = {options.query} if options.query else set()
    if history and not is_reply(history[-1]):
        questions.add(_last_question(history))
    return questions


def _recall(
    log: TurnLog, history: Sequence[Message], in_view: Sequence[_Turn], tokens: int, options: Options
) -> MemoryContext:
    question = _last_question(history)
    query = options.query or question
    if tokens < _LEAST_RECALL:
        return MemoryContext("", [], 0)
    # An updated message that the caller's own history still shows as it was is worth recalling.
    already_shown = [
        row.record
        for message, row in in_view
        if row and row.record and (options.trim or as_it_stands(message, row) is message)
    ]
    earlier = history[: last_turn_start(history)] if query == question else history
    ranking = log.space.settings.ranking
    request = Request(query, checks.MAX_K, ranking, options.now, exclude=already_shown, earlier=earlier)
    speaker = next((message.name for message in reversed(history) if message.role == "user"), None)
    if not options.recall or not query.strip():
        return build.profile_alone(log.space, request, tokens, speaker)
    return build.context(log.space, request, tokens, options.shared, profile=True, speaker=speaker)
