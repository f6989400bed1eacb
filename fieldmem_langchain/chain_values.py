"""Finding what was said among a classic chain's inputs and outputs."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from langchain_core.messages import BaseMessage

from fieldmem_core import InputError
from fieldmem_langchain.messages import text_of

_USUAL = {
    "input_key": ("input", "question", "query"),
    "output_key": ("output", "answer", "response", "result", "text"),
}
_NOT_SAID = ("stop", "agent_scratchpad", "intermediate_steps", "input_documents", "source_documents")


def said(values: Mapping[str, Any], option: str, key: str | None, ours: Collection[object] = ()) -> str:
    """The text under `key`, or else under the only key, or the usual one. `option` is how to name a key."""
    if key is None:
        keys = [name for name in values if name not in ours and name not in _NOT_SAID]
        key = keys[0] if len(keys) == 1 else next((name for name in _USUAL[option] if name in keys), None)
        if key is None:
            raise InputError(f"Cannot tell which of {sorted(values)} holds what was said. Set {option}.")
    if key not in values:
        raise InputError(f"{option} is {key!r}, but the chain has only {sorted(values)}.")
    return _text(values[key])


def _text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, BaseMessage):
        return text_of(value.content)
    if isinstance(value, list) and all(isinstance(part, BaseMessage) for part in value):
        return "\n".join(map(_text, value))
    if isinstance(value, list) and all(_is_block(part) for part in value):
        return text_of(value)
    return json.dumps(value, ensure_ascii=False, default=str)  # what an output parser made


def _is_block(part: object) -> bool:
    return isinstance(part, str) or (isinstance(part, dict) and "type" in part)
