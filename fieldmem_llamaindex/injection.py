"""Where recalled text goes in a prompt, and how it is kept from coming back as something said."""

import re
from typing import Literal

from llama_index.core.base.llms.types import ChatMessage, ContentBlock, TextBlock

from fieldmem_core.adapting import is_memory_text

_BLOCKS = re.compile(r"\s*<memory>.*</memory>\s*", re.DOTALL)  # how the built-in Memory wraps its blocks


def inject(messages: list[ChatMessage], text: str, *, into: Literal["first", "last", "system"]) -> None:
    """Into the first or the last question where there is one, since ReActAgent discards a system message."""
    questions = [message for message in messages if message.role == "user"]
    if into == "system" or not questions:
        messages.insert(0, ChatMessage(role="system", content=text))
    else:
        questions[0 if into == "first" else -1].blocks.insert(0, TextBlock(text=text))


def own_blocks(message: ChatMessage) -> list[ContentBlock]:
    """The message's blocks without injected text, which is there if a caller sends a prompt back."""
    blocks = message.blocks
    could_hold = message.role == "system" or (message.role == "user" and len(blocks) > 1)
    first = blocks[0].text if blocks and isinstance(blocks[0], TextBlock) else ""
    if could_hold and first and (is_memory_text(first) or _BLOCKS.fullmatch(first)):
        return blocks[1:]
    return blocks
