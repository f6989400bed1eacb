"""The trace that ReActAgent writes as its reply."""

import ast
import json
import re

from fieldmem_core import ToolCall

_THOUGHT, _ANSWER = "\nThought: ", "\nAnswer: "
_ACTION = re.compile(
    r"^Thought: .*(?:\n(?!Action: |Observation: |Thought: ).*)*\nAction: (.+)\nAction Input: (.*)", re.M
)


def steps(text: str) -> tuple[str, ...]:
    """The tool calls in a trace, which writes their arguments as a Python dictionary."""
    found = _ACTION.findall(text) if text.startswith(_THOUGHT[1:]) else []
    return tuple(ToolCall("", name, _as_json(arguments)).as_step() for name, arguments in found)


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
