"""Recent turns: what they cost, and how to trim them so that a provider still accepts them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

from fieldmem_core.text import truncate
from fieldmem_core.text.estimate import CountTokens
from fieldmem_core.values.messages import Message, ToolCall

MESSAGE_TOKENS = 4  # what a provider wraps around each message
_CALL_TOKENS = 8
_ID_CHARACTERS = 64  # the rest of a longer id is a signature that a gateway carries there
_READABLE = 40  # characters; rather than cut every text shorter than this, the last tool round goes too


def cost(messages: Sequence[Message], count: CountTokens) -> int:
    total = 0
    for message in messages:
        total += MESSAGE_TOKENS + count(message.content)
        if message.name or message.tool_call_id:
            total += count(message.name or "") + count((message.tool_call_id or "")[:_ID_CHARACTERS])
        for call in message.tool_calls:
            total += _CALL_TOKENS + count(call.id[:_ID_CHARACTERS]) + count(call.name) + count(call.arguments)
    return total


def rounds(messages: Sequence[Message]) -> list[list[Message]]:
    """Groups that stay or go together: a message, or tool calls with their results.

    A result that answers no call is left out, and so is a call that has no result.
    """
    groups: list[list[Message]] = []
    unanswered: list[list[ToolCall]] = []  # lists, as some providers give every call of a tool the same id
    for message in messages:
        if message.role != "tool":
            groups.append([message])
            unanswered.append(list(message.tool_calls))
        elif groups:
            answered = [call for call in unanswered[-1] if call.id == message.tool_call_id]
            if answered:
                groups[-1].append(message)
                unanswered[-1].remove(answered[0])
    for group, calls in zip(groups, unanswered, strict=True):
        if calls:
            kept = list(group[0].tool_calls)
            for call in calls:
                kept.remove(call)
            group[0] = group[0].alter(tool_calls=tuple(kept))
    return [group for group in groups if group[0].content or group[0].tool_calls or not group[0].altered]


def parted(messages: Sequence[Message]) -> tuple[list[Message], list[Message]]:
    """The system messages before the first question, and the valid rest with later ones in their places."""
    start = next((i for i, message in enumerate(messages) if message.role == "user"), len(messages))
    instructions = [message for message in messages[:start] if message.role == "system"]
    opening = [message for message in messages[:start] if message.role != "system"]
    return instructions, valid([*opening, *messages[start:]])


def lasting(left_out: Iterable[Message]) -> list[Message]:
    """The instructions among turns that leave, which stay in force. A notification goes with its turn."""
    return [message for message in left_out if message.role == "system" and message._kept != ""]


def valid(messages: Sequence[Message]) -> list[Message]:
    """Whole rounds, from the first user message on: many providers take no other opening."""
    start = next((i for i, message in enumerate(messages) if message.role == "user"), 0)
    return [message for group in rounds(messages[start:]) for message in group]


def first_that_fits(messages: Sequence[Message], budget: int, count: CountTokens) -> int:
    """Where the longest run of whole, latest turns within the budget starts."""
    start = len(messages)
    for i in reversed(range(len(messages))):
        budget -= cost([messages[i]], count)
        if budget < 0:
            break
        if messages[i].role == "user" or i == 0:
            start = i
    return start


def squeeze(messages: Sequence[Message], budget: int, count: CountTokens) -> list[Message]:
    """Fit one turn. Its first message and its latest tool rounds matter most, so the rounds between them go
    first, and only then are the longest texts cut."""
    groups = rounds(messages)
    if not groups:
        return []
    first = groups[0]
    latest: list[Message] = []
    room = budget - cost(first, count)
    for group in reversed(groups[1:]):
        room -= cost(group, count)
        if room < 0 and latest:
            break
        latest = group + latest
    both = _cut_to_fit(first + latest, budget, count, _READABLE) if latest else []
    return both or _cut_to_fit(first, budget, count, 1)


def _cut_to_fit(messages: list[Message], budget: int, count: CountTokens, least: int) -> list[Message]:
    def cut(size: int) -> list[Message]:
        return [_cut(message, size) for message in messages]

    if cost(messages, count) <= budget:
        return messages
    longest = max(len(text) for m in messages for text in (m.content, *(c.arguments for c in m.tool_calls)))
    limit = truncate.longest_worth_trying(max(longest, least), budget)
    size = truncate.largest(limit, lambda size: cost(cut(size), count) <= budget)
    return cut(size) if size >= least else []


def _cut(message: Message, size: int) -> Message:
    content = truncate.shorten(message.content, size)
    calls = tuple(_cut_call(call, size) for call in message.tool_calls)
    unchanged = (content, calls) == (message.content, message.tool_calls)
    return message if unchanged else message.alter(content=content, tool_calls=calls)


def _cut_call(call: ToolCall, size: int) -> ToolCall:
    if len(call.arguments) <= size:
        return call
    # Providers parse the arguments, so they must stay a JSON object.
    short = {"truncated": truncate.shorten(call.arguments, size)}
    return replace(call, arguments=json.dumps(short, ensure_ascii=False))
