"""The user's optional LLM: a function from prompt to reply."""

import re
from collections.abc import Callable, Sequence

from fieldmem_core.errors import ModelError

Llm = Callable[[str], str]

_CHARACTERS = 600  # of each memory in a prompt


def ask(llm: Llm, prompt: str) -> str:
    try:
        reply = llm(prompt)
    except Exception as error:
        raise ModelError(f"The LLM raised {type(error).__name__}: {error}") from error
    if not isinstance(reply, str) or not reply.strip():
        raise ModelError(f"The LLM must return text, but gave {type(reply).__name__} with none.")
    return reply.replace("\0", "").encode(errors="replace").decode().strip()


def numbered(texts: Sequence[str], characters: int = _CHARACTERS) -> str:
    """A line for each text, in a block that none of them can close."""
    lines = (" ".join(text[:characters].replace("<", "&lt;").split()) for text in texts)
    return "\n".join(("<records>", *(f"{n}. {line}" for n, line in enumerate(lines, 1)), "</records>"))


def places(reply: str, count: int) -> list[int]:
    """The records that a reply names by number, counted from 0."""
    return [int(digits) - 1 for digits in re.findall(r"\b\d{1,6}\b", reply) if 1 <= int(digits) <= count]
