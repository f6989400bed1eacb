"""Statements as hits: those that a request needs, and those without which an older memory is not shown."""

import heapq
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from fieldmem_core.index.sittings import NONE
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.statements import held, rank
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.recall.statements.held import Held
from fieldmem_core.values.records import Hit

_LEAST_CHANCE = 0.002
_RIDES_ALONG = (
    0.4  # of the chance of a message's best statement, from which another of its statements is shown too
)
_WORTH_A_MESSAGE = (
    3  # a statement is preferred to a message that is up to this many times likelier, being shorter
)
_ASKED_FOR = 0.05  # the confidence from which a message is shown whole, and not just its statements
_ELLIPSIS = " … "


class Recalled(NamedTuple):
    needed: list[Hit]
    """One for each record, the likeliest first."""
    later: dict[int, tuple[Hit, ...]]
    """By the key of a recalled message, what may have replaced something in it."""


def recall(
    candidates: Candidates,
    current: Current,
    request: Request,
    messages: Sequence[int],
    pruned: Collection[int],
) -> Recalled:
    """`messages` are the slots that the ranking found, and `pruned` those that feedback has ruled out."""
    chances = _needed(candidates, current, request, pruned)
    later = {position: list(current.later(position)) for position in chances}
    later_than_message = _later_than_messages(current, messages)
    brought = [position for each in (*later.values(), *later_than_message.values()) for position in each]
    brought = [position for position in brought if _may_show(candidates, current, position, pruned)]
    loaded = held.load(candidates.view, current, [*chances, *brought])
    space = candidates.view.name
    followers = {
        position: _hit([loaded[position]], space, chances.get(position, 0), _follows) for position in brought
    }

    def following(positions: Sequence[int]) -> tuple[Hit, ...]:
        return tuple(followers[position] for position in dict.fromkeys(positions) if position in followers)

    by_record: dict[int, list[int]] = {}
    for position, chance in chances.items():
        of_record = by_record.setdefault(loaded[position].record.key, [])
        if not of_record or chance >= _RIDES_ALONG * chances[of_record[0]]:
            of_record.append(position)
    needed = [
        _hit(
            [loaded[each] for each in sorted(positions)],
            space,
            chances[positions[0]],
            _is_needed,
            following([new for each in positions for new in later[each]]),
        )
        for positions in by_record.values()
    ]
    keys = candidates.index["key"]
    return Recalled(
        needed, {int(keys[slot]): following(positions) for slot, positions in later_than_message.items()}
    )


def merged(messages: Sequence[Hit], recalled: Recalled, fixed: int) -> list[Hit]:
    """One hit for each record: the whole passage if that is what was asked for, or else its statements.

    The first `fixed` of the messages keep their places.
    """
    messages = [
        replace(hit, _later=recalled.later[hit._key]) if hit._key in recalled.later else hit
        for hit in messages
    ]
    in_order = (*messages[:fixed], *heapq.merge(messages[fixed:], recalled.needed, key=_against))
    as_statements = {hit._key: hit for hit in recalled.needed}
    first: dict[int, Hit] = {}
    for hit in in_order:
        first.setdefault(hit._key, hit)
    for place, hit in enumerate(messages):
        if statement := as_statements.get(hit._key):
            first[hit._key] = _either(
                hit, statement, is_asked_for=place < fixed or hit.confidence >= _ASKED_FOR
            )
    return list(first.values())


def _against(hit: Hit) -> float:
    return -hit.confidence * (_WORTH_A_MESSAGE if hit._statements else 1)


def _either(message: Hit, statement: Hit, *, is_asked_for: bool) -> Hit:
    confidence = max(message.confidence, statement.confidence)
    if not is_asked_for:
        return replace(statement, confidence=confidence)
    is_within = message.excerpt == message.text or all(
        part in message.excerpt for part in statement.excerpt.split(_ELLIPSIS)
    )
    if is_within:
        return replace(message, confidence=confidence)
    return replace(
        message,
        confidence=confidence,
        excerpt=f"{statement.excerpt}{_ELLIPSIS}{message.excerpt}",
        private=statement.private,
    )


def _needed(
    candidates: Candidates, current: Current, request: Request, pruned: Collection[int]
) -> dict[int, float]:
    """By position, the likeliest first."""
    head = candidates.view.store.statement_queue.loaded_head
    allowed = candidates.allowed
    if pruned:
        allowed = allowed.copy()
        allowed[list(pruned)] = False
    matches = rank.matches(candidates, current, allowed, head) if head else None
    if matches is None:
        return {}
    positions, chances = rank.needed(matches, request.statements)
    if chances.sum() < request.abstain_below:
        return {}
    return {
        position: chance
        for position, chance in zip(positions.tolist(), chances.tolist(), strict=True)
        if chance >= _LEAST_CHANCE
    }


def _later_than_messages(current: Current, slots: Sequence[int]) -> dict[int, list[int]]:
    """A reply tends to repeat what it answers, so it is as outdated as that."""
    index = current.index
    answered = {
        slot: int(index["before"][slot])
        for slot in slots
        if index["assistant"][slot] and index["before"][slot] != NONE
    }
    held_by = current.of_slots([*slots, *answered.values()])
    found = {}
    for slot in slots:
        chances = {
            new: chance
            for old in held_by.get(answered.get(slot, slot), ())
            for new, chance in current.later(old).items()
        }
        if chances:
            found[slot] = sorted(chances, key=lambda new: -chances[new])[:3]
    return found


def _may_show(candidates: Candidates, current: Current, position: int, pruned: Collection[int]) -> bool:
    slot = int(current.slots[position])
    return bool(candidates.allowed[slot]) and slot not in pruned


def _is_needed(statement: Held) -> str:
    return f"a lasting statement: {statement.statement.kind}, on {statement.statement.attribute}"


def _follows(statement: Held) -> str:
    return f"a later statement on {statement.statement.attribute}, which may replace another hit"


def _hit(
    parts: Sequence[Held], space: str, chance: float, why: Callable[[Held], str], later: tuple[Hit, ...] = ()
) -> Hit:
    first = parts[0]
    fields = first.record.public_fields(space)
    fields["private"] = any(part.private for part in parts)
    fields["superseded_by"] = first.successor
    return Hit(
        **fields,
        score=chance,
        confidence=chance,
        why=why(first),
        via=None,
        excerpt=_ELLIPSIS.join(part.shown for part in parts),
        _key=first.record.key,
        _statements=tuple(part.statement.id for part in parts),
        _later=later,
    )
