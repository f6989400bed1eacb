"""The trace that ReActAgent writes as its reply."""

import ast
import json
import re

from fieldmem_core import Message, ToolCall

_THOUGHT, _ANSWER, _OBSERVATION = "\nThought: ", "\nAnswer: ", "\nObservation: "
_ACTION = re.compile(
    r"^Thought: .*(?:\n(?!Action: |Observation: |Thought: ).*)*\nAction: (.+)\nAction Input: (.*)", re.M
)


def steps(text: str) -> tuple[str, ...]:
    """The tool calls in a trace, which writes their arguments as a Python dictionary."""
    found = _ACTION.findall(text) if text.startswith(_THOUGHT[1:]) else []
    return tuple(ToolCall("", name, _as_json(arguments)).as_step() for name, arguments in found)


def exchanges(text: str) -> list[Message]:
    """The calls and observations of a trace, as the messages that a FunctionAgent would have written."""
    found = list(_ACTION.finditer(text)) if text.startswith(_THOUGHT[1:]) else []
    ends = [*(action.start() - 1 for action in found[1:]), text.rfind(_THOUGHT, 0, text.rfind(_ANSWER))]
    messages = []
    for action, end in zip(found, ends, strict=False):
        messages.append(Message("assistant", tool_calls=(ToolCall("", action[1], _as_json(action[2])),)))
        if (after := text[action.end() : end]).startswith(_OBSERVATION):
            messages.append(Message("tool", after.removeprefix(_OBSERVATION), tool_call_id=""))
    return messages


def observations(text: str) -> tuple[str, ...]:
    """What the tools of a trace returned."""
    return tuple(message.content for message in exchanges(text) if message.role == "tool")


def _as_json(arguments: str) -> str:
    try:
        return json.dumps(ast.literal_eval(arguments))
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return arguments  # not what the agent itself writes; kept as it is


def final_answer(text: str) -> str:
    """What a trace ends by saying; any other text as it is. Observations may hold recalled text."""
    trace = "\n" + text
    if not trace.startswith(_THOUGHT) or _ANSWER not in trace:
        return text
    # From the last thought on, since an observation may itself have a line that starts with "Answer:".
    last_thought = trace.rfind(_THOUGHT, 0, trace.rfind(_ANSWER))
    return trace[last_thought:].partition(_ANSWER)[2]
