"""A prompt that only grows.

Providers cache by prefix, and Anthropic binds reasoning to all that came before it. So what earlier turns
were shown is made again from their `inserts`, in the same places. Where that cannot be done, the prompt is
built anew, and the reasoning before that point is left out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from fieldmem_core.conversation import budget, inserts, trim
from fieldmem_core.conversation.history import History
from fieldmem_core.conversation.inserts import Insert
from fieldmem_core.conversation.log import TurnLog
from fieldmem_core.runtime.transactions import Snapshot
from fieldmem_core.store.tables.turns import UNPROMPTED
from fieldmem_core.text import markup
from fieldmem_core.values.messages import Message, last_turn_start


class Shown(NamedTuple):
    turns_ago: int
    """0 for the current turn."""
    insert: Insert
    text: str


class Prefix(NamedTuple):
    """What the model has been shown so far."""

    shown: list[Shown]
    """The oldest first."""
    turns: list[Message]
    private: bool
    blocks: dict[str, str]
    """The core blocks that it lacks."""

    @property
    def current(self) -> Insert | None:
        """If the current turn has had a prompt already."""
        return self.shown[-1].insert if self.shown and self.shown[-1].turns_ago == 0 else None

    @property
    def is_adopted(self) -> bool:
        return not self.shown or self.shown[0].insert.adopts

    @property
    def in_view(self) -> markup.InView:
        keys = {key for each in self.shown for key in each.insert.records}
        return markup.InView(keys, "\n".join(each.text for each in self.shown))


def prefix(
    snapshot: Snapshot,
    log: TurnLog,
    history: History,
    blocks: Mapping[str, str],
    *,
    current: str | None,
    shared: Sequence[str],
    is_trimmed: bool,
) -> Prefix | None:
    """None if the prompt must be built anew. `current` is the insert of this turn's earlier prompt."""
    found = _inserts(log, history, current)
    if found is None or (is_trimmed and not _is_unchanged(log, history, found)):
        return None
    if not found and history.messages[-1].role != "user":  # its turn is over, so nothing can be added to it
        found = [(0, new_insert(log, history, is_trimmed=is_trimmed, adopts=True))]
    turns = history.messages
    summary = ""
    if is_trimmed:
        instructions, turns = trim.parted(history.messages)
        opening = found[0][1] if found and found[0][1].opens else Insert(asked="")
        if history.summary and not opening.opens:
            return None
        left_out = turns[: opening.left_out]
        count = log.space.store.count_tokens
        summary = budget.summary_section(history.summary, left_out, opening.summary_tokens, count)
        turns = [*instructions, *trim.lasting(left_out), *turns[opening.left_out :]]

    sources = inserts.Sources(snapshot, log, shared, blocks, [insert for _, insert in found if insert.runs])
    replaced = set(history.replaced)
    shown = []
    private = False
    for turns_ago, insert in found:
        remade = sources.remake(insert, summary if insert.opens else "")
        if remade is None or not replaced.isdisjoint(insert.records):
            return None
        shown.append(Shown(turns_ago, insert, remade.text))
        private |= remade.private
    known = {seal for _, insert in found for seal in insert.blocks}
    return Prefix(
        shown, turns, private, {name: blocks[name] for name in blocks if log.seal(name) not in known}
    )


def placed(turns: Sequence[Message], shown: Sequence[Shown]) -> tuple[str, list[Message]]:
    """The text that leads the prompt, and the turns with their own."""
    turns = list(turns)
    starts = _turn_starts(turns)
    opening = ""
    for turns_ago, insert, text in shown:
        if turns_ago >= len(starts):  # a budget too small for any turn
            continue
        start = starts[-1 - turns_ago]
        if insert.opens:
            opening = text
            _mark_stale(turns, start, insert.stale)
        elif text:
            turns[start] = replace(turns[start], memory=text)
    return opening, turns


def new_insert(log: TurnLog, history: History, *, is_trimmed: bool, adopts: bool = False) -> Insert:
    start = last_turn_start(history.messages)
    return Insert(
        asked=log.digest(history.messages[start]).hex() if history.messages else "",
        before=_seal(log, history, start) if is_trimmed else "",
        adopts=adopts,
    )


def written_in_turn(turns: Sequence[Message]) -> int:
    return sum(message.role == "assistant" for message in turns[last_turn_start(turns) :])


def _inserts(log: TurnLog, history: History, current: str | None) -> list[tuple[int, Insert]] | None:
    """From the last one that opens a prompt, each with how many turns ago it was. None if one is missing."""
    messages = history.messages
    spans = list(pairwise([*_turn_starts(messages), len(messages)]))
    found = []
    has_gap = False
    for turns_ago, (start, stop) in enumerate(reversed(spans)):
        written = [place for place in range(start, stop) if messages[place].role == "assistant"]
        saved = next(filter(None, (_saved(history, place) for place in reversed(written))), None)
        if (
            turns_ago == 0
            and (given := inserts.read(current))
            and given.asked == log.digest(messages[start]).hex()
        ):
            saved = current
        if saved is None:
            has_gap |= bool(written)
            continue
        insert = inserts.read(saved)
        if insert is None or has_gap or not (insert.opens or messages[start].role == "user"):
            return None
        found.append((turns_ago, insert))
        if insert.opens or insert.adopts:
            return found[::-1]
    # A conversation that began without us keeps its reasoning, if all that we add comes after that.
    can_adopt = any(message.reasoning for message in messages) and messages[-1].role != "tool"
    return [] if can_adopt and not found else None


def _saved(history: History, place: int) -> str | bytes | None:
    row = history.rows[place]
    return history.messages[place]._insert or (row.inserted if row and row.inserted != UNPROMPTED else None)


def _is_unchanged(log: TurnLog, history: History, found: Sequence[tuple[int, Insert]]) -> bool:
    """A trimmed prompt shows the turns as the store has them, and there they may be folded or corrected."""
    if not found:
        return not any(message.altered for message in history.messages)
    turns_ago, insert = found[-1]
    start = _turn_starts(history.messages)[-1 - turns_ago]
    is_cut = any(row.cut and row.tool for row in history.rows[start:] if row)
    return not is_cut and insert.before == _seal(log, history, start)


def _seal(log: TurnLog, history: History, question: int) -> str:
    parts = [history.summary]
    for message in history.messages[: question + 1]:
        if message.role != "system":  # the caller's own, which it may change at its own cost
            parts += (message.role, message.content, *(call.arguments for call in message.tool_calls))
    return log.seal(*parts)


def _turn_starts(messages: Sequence[Message]) -> list[int]:
    return [place for place, message in enumerate(messages) if message.role == "user"] or [0][: len(messages)]


def _mark_stale(turns: list[Message], question: int, in_its_turn: int) -> None:
    for place, message in enumerate(turns):
        if place > question and message.role == "assistant":
            if in_its_turn == 0:
                return
            in_its_turn -= 1
        if message.reasoning:
            turns[place] = replace(message, reasoning="stale")
