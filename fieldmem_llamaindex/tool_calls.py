"""Tool calls in the shapes that LLM classes give them.

A call is split into what the core counts and trims, and a shell that keeps the provider's shape.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fieldmem_core import InputError, ToolCall
from fieldmem_llamaindex.plain import from_plain, to_plain

# ToolCallBlock and ToolSelection, OpenAI and Ollama, Anthropic, Bedrock, Gemini.
_IDS = ("tool_call_id", "tool_id", "id", "toolUseId")
_NAMES = ("tool_name", "name")
_ARGUMENTS = ("tool_kwargs", "arguments", "input", "args")


def split(given: object) -> tuple[ToolCall, dict[str, Any]]:
    shape = to_plain(given)
    body = _body(shape) if isinstance(shape, dict) else {}
    name = _first(body, _NAMES)
    if not name:
        raise InputError(f"A tool call of type {type(given).__name__} names no tool, so it cannot be kept.")
    key = next((key for key in _ARGUMENTS if key in body), None)
    arguments = body.pop(key) if key else {}
    as_text = isinstance(arguments, str)
    text = str(arguments) if as_text else json.dumps(arguments, ensure_ascii=False)
    # Providers without ids answer a call by the tool's name.
    call = ToolCall(_first(shape, _IDS) or name, name, text)
    return call, {"call": call.id, "shape": shape, "key": key, "as_text": as_text}


def join(shell: Mapping[str, Any], unused: list[ToolCall]) -> dict[str, Any] | None:
    """The call in its provider's shape, taken out of `unused`; None if trimming has dropped it."""
    call = next((call for call in unused if call.id == shell["call"]), None)
    if call is None:
        return None
    unused.remove(call)
    shape: dict[str, Any] = from_plain(shell["shape"])
    if shell["key"]:
        arguments = call.arguments if shell["as_text"] else from_plain(json.loads(call.arguments))
        _body(shape)[shell["key"]] = arguments
    return shape


def join_all(shells: Iterable[Mapping[str, Any]], calls: Sequence[ToolCall]) -> list[dict[str, Any]]:
    unused = list(calls)
    return [shape for shell in shells if (shape := join(shell, unused))]


def _body(shape: dict[str, Any]) -> dict[str, Any]:
    function = shape.get("function")
    return function if isinstance(function, dict) else shape


def _first(values: Mapping[str, Any], keys: Sequence[str]) -> str:
    return next((str(values[key]) for key in keys if values.get(key)), "")
