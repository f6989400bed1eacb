"""The user's optional LLM: how to call it, show it records, and read which of them it names."""

import re
from collections.abc import Callable, Sequence
from contextvars import Context, copy_context
from typing import Any

from fieldmem_core.errors import ModelError
from fieldmem_core.models.failures import cause

Llm = Callable[[str], str]
"""A function from prompt to reply."""

_LANGCHAIN_RUN = "child_runnable_config"
_RECORD_CHARACTERS = 600  # of each memory in a prompt
_RECORD_NUMBER = re.compile(r"\b\d{1,6}\b")


def as_function(model: Any) -> Llm | None:
    """From a function, or a model of LangChain or of LlamaIndex."""
    if hasattr(model, "invoke"):
        # Callbacks that the model was made with still run. The tag keeps it out of a graph's stream.
        return lambda prompt: _text_of(model.invoke(prompt, {"tags": ["nostream", "fieldmem"]}))
    if hasattr(model, "complete"):
        return lambda prompt: model.complete(prompt).text
    function: Llm | None = model
    return function


def ask(llm: Llm, prompt: str) -> str:
    """The LLM's reply, stripped and fit to be stored.

    Raises:
        ModelError: The LLM raised, or returned no text.
    """
    try:
        reply = _outside_the_run().run(llm, prompt)
    except Exception as error:
        raise ModelError(f"The LLM raised {cause(error, [prompt])}") from error
    if not isinstance(reply, str) or not reply.strip():
        raise ModelError(f"The LLM must return text, but gave {type(reply).__name__} with none.")
    # A database takes neither a NUL nor half of a surrogate pair.
    return reply.replace("\0", "").encode(errors="replace").decode().strip()


def numbered(
    texts: Sequence[str], characters: int = _RECORD_CHARACTERS, *, before: str = "", after: str = ""
) -> str:
    """A numbered line for the first `characters` of each text, in a block that none of them can close.

    `before` and `after` stand in the block too, each on a line with no number.
    """
    lines = [f"{number}. {_one_line(text[:characters])}" for number, text in enumerate(texts, 1)]
    inside = filter(None, (_one_line(before[:characters]), *lines, _one_line(after[:characters])))
    return "\n".join(("<records>", *inside, "</records>"))


def places(reply: str, count: int) -> list[int]:
    """Which of `count` numbered records a reply names, counted from 0. Other numbers are ignored."""
    numbers = [int(digits) for digits in _RECORD_NUMBER.findall(reply)]
    return [number - 1 for number in numbers if 1 <= number <= count]


def _text_of(reply: Any) -> Any:
    return str(reply.text) if hasattr(reply, "text") else reply


def _outside_the_run() -> Context:
    """The caller's context variables, less the one through which a model would stream to the agent's user."""
    context = Context()
    for variable, value in copy_context().items():
        if variable.name != _LANGCHAIN_RUN:
            context.run(variable.set, value)
    return context


def _one_line(text: str) -> str:
    return " ".join(text.replace("<", "&lt;").split())
