"""The start of a turn: what the model should see. Nothing is stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from fieldmem_core.context import build
from fieldmem_core.context.build import LaterTurn
from fieldmem_core.conversation import budget, growing, history, inserts, trim
from fieldmem_core.conversation.growing import Prefix, Shown
from fieldmem_core.conversation.history import History
from fieldmem_core.conversation.inserts import Insert
from fieldmem_core.conversation.log import TurnLog, as_it_stands
from fieldmem_core.memories import receipts
from fieldmem_core.recall.request import Request
from fieldmem_core.store.tables import blocks, turns
from fieldmem_core.text import markup
from fieldmem_core.values import checks
from fieldmem_core.values.messages import Message, Placement, Prompt, is_reply, last_turn_start, results_of
from fieldmem_core.values.receipt import Receipt, Room
from fieldmem_core.values.records import MemoryContext

_LEAST_RECALL = 30  # tokens; the block's own markup takes about this many
_WORTH_A_NEW_PREFIX = 0.1  # the confidence of a hit for which a full prompt is built anew
_MOST_KEPT = 32_000  # tokens of earlier turns' memory, past which a prompt is built anew without them
_NOTHING = MemoryContext("", [], 0)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The arguments of `Thread.prepare`, checked."""

    budget: int
    trim: bool
    resume: bool
    warn: bool
    recall: bool | Literal["keywords"]
    shared: tuple[str, ...]
    query: str | None
    now: checks.When | None
    placement: Placement
    receipt: Receipt | None
    shows_older: bool
    """The model also sees the turns before those that are given."""


class _Laid(NamedTuple):
    """A prompt, before its receipt is made out."""

    memory: str
    turns: list[Message]
    recalled: MemoryContext
    tokens: int
    room: Room
    insert: str | None = None
    private: bool = False
    is_adopted: bool = False


def prepare(log: TurnLog, messages: Sequence[Message], options: Options) -> Prompt:
    space = log.space
    with space.read(options.now) as snapshot:
        core_blocks = blocks.read(snapshot.db, snapshot.key)
        if options.trim:
            past = history.to_trim(snapshot, log, messages, resume=options.resume, query=options.query)
        else:
            past = history.whole(snapshot, log, messages, shows_older=options.shows_older)
        so_far = _receipt_so_far(log, past.messages, options)
        last_turn = past.follows or turns.ends(snapshot.db, log.key, 0)[1] or 0
        prefix = None
        if options.query and (not past.messages or is_reply(past.messages[-1])):
            options = replace(options, placement="system")  # there is no question for its memory to go with
        if options.placement == "turn":
            prefix = growing.prefix(
                snapshot,
                log,
                past,
                core_blocks,
                current=so_far._insert,
                shared=options.shared,
                is_trimmed=options.trim,
            )
    turn = _Turn(log, past, core_blocks, options)
    laid = (prefix and turn.extending(prefix)) or turn.anew()

    saw_private = (
        past.private
        or laid.private
        or laid.recalled.receipt.private
        or receipts.of_tool_results(space.name, results_of(past.messages)).private
    )
    current = past.messages[last_turn_start(past.messages) :]
    receipt = (
        so_far
        | receipts.of_hits(space.name, laid.recalled.hits)
        | receipts.of_tool_results(space.name, results_of(current))
        | Receipt(
            space.name, private=saw_private, _room=laid.room, _insert=laid.insert, _follows=past.follows
        )
    )
    if current and current[0].role == "user" and not is_reply(current[-1]):
        receipt |= Receipt(space.name, _asked=(log.digest(current[0]).hex(), last_turn))
    space.store.rooms.put(log.key, laid.room)
    for question in _open_questions(past.messages, options):
        receipts.keep(space, question, receipt, snapshot.row, log.thread)
    return Prompt(
        laid.memory,
        laid.turns,
        laid.recalled.hits,
        laid.tokens,
        receipt,
        laid.recalled.profile,
        _keeps_old_reasoning=options.placement == "system" or laid.is_adopted,
    )


@dataclass(frozen=True)
class _Turn:
    log: TurnLog
    past: History
    blocks: Mapping[str, str]
    options: Options

    def anew(self) -> _Laid:
        """With all of the memory at its start."""
        options = self.options
        count = self.log.space.store.count_tokens
        if options.trim:
            layout = budget.whole_window(
                self.past.messages,
                self.blocks,
                self.past.summary,
                budget=options.budget,
                recall_tokens=self._most_recalled,
                warn=options.warn,
                grows=options.placement == "turn",
                count=count,
            )
            kept = layout.turns
            for_turns = trim.cost(kept, count)
            wrapping = trim.MESSAGE_TOKENS
        else:
            layout = budget.beside_history(self.blocks, options.budget, count)
            kept = self.past.messages
            for_turns = wrapping = 0

        recalled = self._recall(kept, layout.recall_tokens)
        sections = [section for section in (*layout.sections, recalled.text) if section]
        while sections and for_turns + wrapping + count("\n\n".join(sections)) > options.budget:
            sections.pop()  # only a tokenizer that counts a whole as more than its parts gets here
        memory = "\n\n".join(sections)
        if recalled.text not in sections:
            recalled = _NOTHING
        tokens = for_turns + (wrapping + count(memory) if memory else 0)
        if options.placement == "system":
            return _Laid(memory, kept, recalled, tokens, layout.room)

        opening = {
            "opens": True,
            "stale": growing.written_in_turn(self.past.messages),
            "left_out": layout.left_out,
            "summary_tokens": layout.summary_tokens,
        }
        insert = growing.new_insert(self.log, self.past, is_trimmed=options.trim).model_copy(update=opening)
        _, kept = growing.placed(kept, [Shown(0, insert, memory)])
        saved = self._saved(insert, memory, recalled, self.blocks, layout.summary)
        return _Laid(memory, kept, recalled, tokens, layout.room, saved)

    def extending(self, prefix: Prefix) -> _Laid | None:
        """With this turn's memory at its question. None if there is no room for that."""
        options = self.options
        count = self.log.space.store.count_tokens
        spare = self._spare(prefix)
        if spare is None:
            return None
        shown = prefix.shown
        recalled = _NOTHING
        tokens = spare.used
        if prefix.current:
            saved = prefix.current.to_json()
        else:
            core = budget.core_section(prefix.blocks, spare.left, count)
            fixed = [section for section in (core, spare.warning) if section]
            left = spare.left - sum(budget.section_cost(section, count) for section in fixed)
            found = self._recall_later(prefix, spare, left)
            if found is None or (prefix.blocks and not core):
                return None
            recalled = found
            text = "\n\n".join(filter(None, (*fixed, recalled.text)))
            if text and count(text) > spare.left:
                return None
            insert = growing.new_insert(self.log, self.past, is_trimmed=options.trim, adopts=not shown)
            shown = [*shown, Shown(0, insert, text)]
            tokens += count(text) + trim.MESSAGE_TOKENS if text else 0
            saved = self._saved(insert, text, recalled, prefix.blocks, "")
        memory, kept = growing.placed(prefix.turns, shown)
        return _Laid(memory, kept, recalled, tokens, spare.room, saved, prefix.private, prefix.is_adopted)

    def _spare(self, prefix: Prefix) -> budget.Spare | None:
        options = self.options
        count = self.log.space.store.count_tokens
        inserted = sum(count(each.text) + trim.MESSAGE_TOKENS for each in prefix.shown if each.text)
        if not options.trim:
            is_full = inserted > _MOST_KEPT and not prefix.current
            return None if is_full else budget.Spare(inserted, options.budget, options.budget, options.budget)
        return budget.spare(
            prefix.turns,
            self.blocks,
            inserted,
            budget=options.budget,
            recall_tokens=self._most_recalled,
            warn=options.warn and markup.PRESSURE not in prefix.in_view.text,
            count=count,
        )

    def _recall_later(self, prefix: Prefix, spare: budget.Spare, left: int) -> MemoryContext | None:
        """None if something that is likely to help does not fit into the tokens `left`."""
        later = LaterTurn(prefix.in_view, spare.first_recall)
        wanted = self._recall(prefix.turns, spare.recall if self.options.trim else left, later)
        if not wanted.text or wanted.tokens <= left:
            return wanted
        fitting = self._recall(prefix.turns, left, later)
        likely = {hit._key for hit in wanted.hits if hit.tokens and hit.confidence >= _WORTH_A_NEW_PREFIX}
        is_enough = likely <= {hit._key for hit in fitting.hits} and fitting.profile == wanted.profile
        return fitting if is_enough else None

    @property
    def _most_recalled(self) -> int:
        settings = self.log.space.settings
        return settings.context_tokens + settings.profile_tokens

    def _saved(
        self, insert: Insert, text: str, recalled: MemoryContext, shown: Mapping[str, str], summary: str
    ) -> str:
        if not text:
            return insert.to_json()
        with self.log.space.read(self.options.now) as snapshot:
            described = inserts.describe(
                snapshot,
                self.log,
                insert,
                text,
                recalled=recalled,
                blocks=shown,
                summary=summary,
                shared=self.options.shared,
            )
        return described.to_json() if described else turns.LOST.decode()

    def _recall(self, kept: Sequence[Message], tokens: int, later: LaterTurn | None = None) -> MemoryContext:
        if tokens < _LEAST_RECALL:
            return _NOTHING
        space = self.log.space
        options = self.options
        messages = self.past.messages
        question = _last_question(messages)
        query = options.query or question
        start = _window_start(messages, kept) if options.trim else 0
        # An updated message that the caller's own history still shows as it was is worth recalling.
        already_shown = [
            row.record
            for message, row in zip(messages[start:], self.past.rows[start:], strict=True)
            if row and row.record and (options.trim or as_it_stands(message, row) is message)
        ]
        request = Request(
            query,
            checks.MAX_K,
            space.settings.ranking,
            options.now,
            exclude=[*already_shown, *self.past.older, *self.past.replaced],
            earlier=messages[: last_turn_start(messages)] if query == question else messages,
            degrades=True,
        )
        if options.recall == "keywords":
            request = replace(request, by_keyword=True, rerank=False)
        speaker = next((message.name for message in reversed(messages) if message.role == "user"), None)
        if not options.recall or not query.strip():
            return build.profile_alone(space, request, tokens, speaker, later)
        return build.context(
            space, request, tokens, options.shared, profile=True, speaker=speaker, later=later
        )


def _receipt_so_far(log: TurnLog, messages: Sequence[Message], options: Options) -> Receipt:
    """That of the turn's earlier prompts. After a tool round, this process may still have it."""
    if options.receipt:
        return options.receipt
    is_under_way = bool(messages) and messages[-1].role == "tool" and options.placement == "turn"
    issued = receipts.kept(log.space, _last_question(messages), log.thread) if is_under_way else None
    return issued.receipt if issued else Receipt(log.space.name)


def _window_start(messages: Sequence[Message], kept: Sequence[Message]) -> int:
    """The window holds the last so many whole turns, or everything."""
    roles = [message.role for message in kept if message.role != "system"]
    if not roles:
        return len(messages)
    if roles[0] != "user":
        return 0
    questions = [place for place, message in enumerate(messages) if message.role == "user"]
    return questions[-roles.count("user")]


def _last_question(messages: Sequence[Message]) -> str:
    return next((message.content for message in reversed(messages) if message.role == "user"), "")


def _open_questions(messages: Sequence[Message], options: Options) -> set[str]:
    """What the reply to this prompt may be committed with. Some engines pass it only as the query."""
    questions = {options.query} if options.query else set()
    if messages and not is_reply(messages[-1]):
        questions.add(_last_question(messages))
    return questions
