"""Seeing what really reached the model, after the middleware that lies between ours and it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import LLMResult
from langchain_core.tracers.context import register_configure_hook


class ModelCalls(BaseCallbackHandler):
    """The calls of chat models within `watched`. A guardrail may make some of its own."""

    run_inline = True

    def __init__(self) -> None:
        self._prompts: dict[UUID, list[BaseMessage]] = {}
        self._replies: dict[UUID, set[str | None]] = {}

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **kwargs: Any
    ) -> None:
        self._prompts[run_id] = messages[0]

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **kwargs: Any) -> None:
        made = (getattr(each, "message", None) for batch in response.generations for each in batch)
        self._replies[run_id] = {message.id for message in made if message}

    def answered(
        self, sent: Sequence[BaseMessage], result: Sequence[BaseMessage]
    ) -> Sequence[BaseMessage] | None:
        """The prompt that this result answers, or None if it is a refusal or an error's text."""
        ids = {message.id for message in result if message.id}
        for run_id, replies in reversed(self._replies.items()):
            prompt = self._prompts.get(run_id, [])
            if replies & ids or _is_the_same_call(prompt, sent):
                return prompt
        # A cache's answer, or one from a thread that our context did not reach.
        return sent if any(map(_looks_written_by_a_model, result)) else None

    def tried(self, sent: Sequence[BaseMessage]) -> Sequence[BaseMessage] | None:
        """The prompt of a call that failed. It has passed every guardrail all the same."""
        return next((prompt for prompt in self._prompts.values() if _is_the_same_call(prompt, sent)), None)


@contextmanager
def watched() -> Iterator[ModelCalls]:
    calls = ModelCalls()
    token = _hook().set(calls)
    try:
        yield calls
    finally:
        _hook().reset(token)


@cache
def _hook() -> ContextVar[BaseCallbackHandler | None]:
    variable: ContextVar[BaseCallbackHandler | None] = ContextVar("fieldmem_model_calls", default=None)
    register_configure_hook(variable, inheritable=False)
    return variable


def _is_the_same_call(prompt: Sequence[BaseMessage], sent: Sequence[BaseMessage]) -> bool:
    def shape(messages: Sequence[BaseMessage]) -> list[object]:
        return [message.id for message in messages if message.type != "system"]

    return shape(prompt) == shape(sent)


def _looks_written_by_a_model(message: BaseMessage) -> bool:
    if not isinstance(message, AIMessage):
        return False
    is_described = bool(message.response_metadata or message.usage_metadata)
    return is_described or (message.id or "").startswith("lc_run")
