"""The start of a turn: what the model should see. Nothing is stored."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from fieldmem_core.context import build as reading
from fieldmem_core.conversation import budget as layout
from fieldmem_core.conversation import trim as recent
from fieldmem_core.conversation.log import TurnLog, as_it_stands, from_window, read_waiting
from fieldmem_core.recall.request import Request
from fieldmem_core.runtime.open_store import USED, LastPrompt
from fieldmem_core.store.tables import blocks, spaces, turns
from fieldmem_core.store.tables.turns import Row
from fieldmem_core.values import checks
from fieldmem_core.values.messages import Message, Prompt
from fieldmem_core.values.records import MemoryContext

_LEAST_RECALL = 30  # tokens; the block's own markup takes about this many


@dataclass(frozen=True)
class Options:
    budget: int
    trim: bool
    resume: bool
    warn: bool
    recall: bool
    shared: tuple[str, ...]
    query: str | None
    now: checks.When | None


def prepare(log: TurnLog, messages: Sequence[Message], options: Options) -> Prompt:
    engine, count = log.engine, log.engine.count_tokens
    with engine.database.read() as db:
        space = spaces.find(db, log.space)
        pinned = blocks.read(db, space.key) if space else {}
        pairs, summary = _conversation(db, log, messages, options)
    kept = conversation = [message for message, _ in pairs]
    if options.trim:
        plan = layout.whole_window(
            conversation,
            pinned,
            summary,
            budget=options.budget,
            recall_tokens=engine.settings.context_tokens,
            warn=options.warn,
            count=count,
        )
        kept, pairs = plan.turns, pairs[_window_start(conversation, plan.turns) :]
    else:
        plan = layout.beside_history(pinned, options.budget, count)
    recalled = _recall(log, conversation, pairs, plan.recall_tokens, options)
    sections = [section for section in (*plan.sections, recalled.text) if section]
    wrapping = recent.MESSAGE_TOKENS if options.trim else 0
    spent = recent.cost(kept, count) if options.trim else 0
    while sections and spent + wrapping + count("\n\n".join(sections)) > options.budget:
        sections.pop()  # only a tokenizer that counts a whole as more than its parts gets here
    memory = "\n\n".join(sections)
    hits = recalled.hits if recalled.text in sections else []
    own = [hit for hit in hits if hit.space == log.space]
    # The assistant's own words are echoes: recalling one strengthens neither it nor what it repeats.
    used = [hit._key for hit in own if hit.confidence >= USED and hit.role != "assistant"]
    engine.prompts.put(
        log.key, LastPrompt([hit._key for hit in own], used, plan.turn_tokens, plan.summary_tokens)
    )
    return Prompt(memory, kept, hits, spent + (wrapping + count(memory) if memory else 0))


def _window_start(conversation: Sequence[Message], kept: Sequence[Message]) -> int:
    """The window holds the last so many whole turns, or everything."""
    roles = [message.role for message in kept if message.role != "system"]
    if roles[:1] != ["user"]:
        return 0 if roles else len(conversation)
    return [i for i, message in enumerate(conversation) if message.role == "user"][-roles.count("user")]


def _conversation(
    db: Connection, log: TurnLog, messages: Sequence[Message], options: Options
) -> tuple[list[tuple[Message, Row | None]], str]:
    """The turns that could be shown, each with its row, and the summary of those before them."""
    system: list[tuple[Message, Row | None]] = [(m, None) for m in messages if m.role == "system"]
    spoken = [message for message in messages if message.role != "system"]
    answered = bool(spoken) and spoken[-1].role == "assistant" and not spoken[-1].tool_calls
    seen = log.recognise(db, spoken, fresh=0 if answered else len(spoken) - recent.last_turn_start(spoken))
    if not options.trim:
        return [*system, *zip(spoken, seen, strict=True)], ""
    state = turns.state(db, log.key)
    summary = (state and state.summary) or ""
    pairs: list[tuple[Message, Row | None]] = []
    if options.resume and not any(seen):
        pairs += from_window(turns.in_window(db, log.key))
        waiting = read_waiting(state)
        if not (spoken and waiting and spoken[0].content == waiting[0].content):  # else a retry of that turn
            pairs += [(message, None) for message in waiting]
    elif not any(row and row.folded for row in seen) and not options.resume:
        summary = ""  # it sums up a conversation that these messages do not continue
    given = [(now, row) for m, row in zip(spoken, seen, strict=True) if (now := as_it_stands(m, row))]
    return [*system, *pairs, *(pair for pair in given if not (pair[1] and pair[1].folded))], summary


def _recall(
    log: TurnLog,
    messages: Sequence[Message],
    shown: Sequence[tuple[Message, Row | None]],
    budget: int,
    options: Options,
) -> MemoryContext:
    start = recent.last_turn_start(messages)
    last = messages[start].content if messages and messages[start].role == "user" else ""
    query = options.query or last
    earlier = messages[:start] if query == last else messages
    if not options.recall or not query.strip() or budget < _LEAST_RECALL:
        return MemoryContext("", [], 0)
    # An updated message that the caller's own history still shows as it was is worth recalling.
    visible = [
        row.record for m, row in shown if row and row.record and (options.trim or as_it_stands(m, row) is m)
    ]
    request = Request(
        query, checks.MAX_K, log.engine.settings.ranking, options.now, exclude=visible, earlier=earlier
    )
    return reading.context(log.engine, (log.space, *options.shared), request, budget)
