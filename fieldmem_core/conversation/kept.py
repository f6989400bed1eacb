"""What is kept of a message: what was said, without reasoning, inline files or credentials."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from fieldmem_core.config import Settings
from fieldmem_core.text import credentials, markup
from fieldmem_core.values.messages import Message, storable

_DATA_URL = re.compile(
    r"data:([\w.+-]{1,40}/[\w.+-]{1,80})?(?:;[\w=.-]{1,40}){0,4};base64,[A-Za-z0-9+/=]{16,}"
)
_THOUGHT = r"(?:[^<]++|<(?!/?think(?:ing)?>))*+"
_REASONING = re.compile(
    rf"(?<!`)<think(?:ing)?>{_THOUGHT}</think(?:ing)?>\s*"
    rf"|\A\s*+<think(?:ing)?>{_THOUGHT}\Z"  # the model was cut off
    rf"|\A{_THOUGHT}(?<![` ])</think>\s*"  # the chat template opened it
)


def of_message(message: Message, settings: Settings) -> Message:
    """The same object if all of it is kept."""
    content = message.content
    if message._kept is not None:
        content = markup.after_memory(storable(message._kept))
    if message.role == "assistant" and "think" in content:
        content = _REASONING.sub("", content)
    kept = replace(
        message,
        content=of_value(content, settings),
        tool_calls=tuple(
            replace(call, arguments=of_value(call.arguments, settings)) for call in message.tool_calls
        ),
        steps=tuple(of_value(message.steps, settings)),
        extra=_masked(message.extra) if settings.mask_credentials else message.extra,
        _kept=None,
    )
    return message if kept == message and kept.steps == message.steps else kept


def of_value(value: Any, settings: Settings) -> Any:
    """A text of a turn, or JSON with each of its strings."""
    value = _each_string(value, lambda text: _DATA_URL.sub(lambda found: f"[{found[1] or 'file'}]", text))
    return _masked(value) if settings.mask_credentials else value


def _masked(value: Any) -> Any:
    # An image is long, and holds no credential that a model would read.
    return _each_string(value, lambda text: text if _DATA_URL.fullmatch(text) else credentials.masked(text))


def _each_string(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, Mapping):
        return {key: _each_string(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_each_string(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
