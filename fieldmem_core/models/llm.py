"""The user's optional LLM: how to call it, show it records, and read which of them it names."""

import re
from collections.abc import Callable, Sequence

from fieldmem_core.errors import ModelError

Llm = Callable[[str], str]
"""A function from prompt to reply."""

_RECORD_CHARACTERS = 600  # of each memory in a prompt
_RECORD_NUMBER = re.compile(r"\b\d{1,6}\b")


def ask(llm: Llm, prompt: str) -> str:
    """The LLM's reply, stripped and fit to be stored.

    Raises:
        ModelError: The LLM raised, or returned no text.
    """
    try:
        reply = llm(prompt)
    except Exception as error:
        raise ModelError(f"The LLM raised {type(error).__name__}: {error}") from error
    if not isinstance(reply, str) or not reply.strip():
        raise ModelError(f"The LLM must return text, but gave {type(reply).__name__} with none.")
    # A database takes neither a NUL nor half of a surrogate pair.
    return reply.replace("\0", "").encode(errors="replace").decode().strip()


def numbered(texts: Sequence[str], characters: int = _RECORD_CHARACTERS) -> str:
    """A numbered line for the first `characters` of each text, in a block that none of them can close."""
    lines = ["<records>"]
    for number, text in enumerate(texts, 1):
        escaped = text[:characters].replace("<", "&lt;")
        one_line = " ".join(escaped.split())
        lines.append(f"{number}. {one_line}")
    lines.append("</records>")
    return "\n".join(lines)


def places(reply: str, count: int) -> list[int]:
    """Which of `count` numbered records a reply names, counted from 0. Other numbers are ignored."""
    numbers = [int(digits) for digits in _RECORD_NUMBER.findall(reply)]
    return [number - 1 for number in numbers if 1 <= number <= count]
