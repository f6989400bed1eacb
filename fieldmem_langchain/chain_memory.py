"""Memory for classic chains and `AgentExecutor`."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import Any, Literal

from langchain_classic.base_memory import BaseMemory
from langchain_core.messages import BaseMessage, SystemMessage, get_buffer_string
from pydantic import ConfigDict, Field

from fieldmem_core import ConfigError, InputError, Message, Record, Repair, Thread
from fieldmem_core.adapting import Binding, MemorySource, checked_options
from fieldmem_langchain.chain_values import said
from fieldmem_langchain.messages import from_core


class FieldChainMemory(BaseMemory):
    """Gives a chain its core blocks, summary, recalled memories and recent turns, as one variable.

    Args:
        memory: A `FieldMemory`, a folder or a config file.
        space: The one space that every call uses.
        space_from: A key in the chain's inputs, or a function of the inputs.
        shared: Further spaces to recall from. They are never written.
        on_error: In an outage, raise, or log and go on without memory.
        timeout: Seconds to wait for each call on the memory.
        options: The fields below.
    """

    model_config = ConfigDict(extra="forbid")

    thread: str = "default"
    """The conversation. Its window survives a restart."""
    thread_from: str | None = None
    """A key in the chain's inputs that names the conversation, in place of `thread`."""
    max_tokens: int | None = Field(default=None, ge=1)
    """The budget for the variable and the question together."""
    memory_key: str = "history"
    input_key: str | None = None
    output_key: str | None = None
    return_messages: bool = False
    human_prefix: str = "Human"
    ai_prefix: str = "AI"

    _binding: Binding
    _space_from: object

    def __init__(
        self,
        memory: MemorySource,
        *,
        space: str | None = None,
        space_from: str | Callable[[Mapping[str, Any]], object] | None = None,
        shared: Collection[str] = (),
        on_error: Literal["raise", "log"] | None = None,
        timeout: float | None = None,
        **options: Any,
    ) -> None:
        with checked_options():
            super().__init__(**options)
        if "thread" in options and self.thread_from is not None:
            raise ConfigError("Give thread (a name) or thread_from (a key), not both.")
        self._space_from = space_from
        self._binding = Binding(
            memory, space=space, space_from=space_from, shared=shared, on_error=on_error, timeout=timeout
        )

    @property
    def memory_variables(self) -> list[str]:
        return [self.memory_key]

    def load_memory_variables(self, inputs: dict[str, Any]) -> dict[str, Any]:
        # People call this with no inputs, to look at the window.
        asked = [self._question(inputs)] if inputs.keys() - self._own_keys() else []
        thread = self._thread(inputs)
        prompt = self._binding.prepare(thread, asked, self.max_tokens)
        memory = prompt.memory if prompt else ""
        # The chain's own template shows the question.
        turns = [from_core(turn) for turn in prompt.turns if turn.origin is not inputs] if prompt else []
        return {self.memory_key: self._shaped(memory, turns)}

    def save_context(self, inputs: dict[str, Any], outputs: dict[str, Any]) -> None:
        thread = self._thread(inputs)
        turn = [self._question(inputs), Message("assistant", said(outputs, "output_key", self.output_key))]
        self._binding.store(
            thread, partial(thread.commit, turn, fresh=len(turn), shared=self._binding.shared)
        )

    def clear(self, inputs: Mapping[str, Any] | None = None) -> None:
        """Empty the window; nothing is forgotten. With `space_from` or `thread_from`, `inputs` says whose."""
        thread = self._thread(inputs or {})
        self._binding.store(thread, thread.reset)

    async def aclear(self, inputs: Mapping[str, Any] | None = None) -> None:
        await asyncio.to_thread(self.clear, inputs)

    def feedback(
        self,
        *,
        helpful: Iterable[Record | str] = (),
        harmful: Iterable[Record | str] = (),
        passed: bool | None = None,
        text: str | None = None,
        reply: Record | str | None = None,
        inputs: Mapping[str, Any] | None = None,
    ) -> Repair | None:
        """Say how a turn went, as `Thread.feedback` does. `inputs` says whose, as in `clear`."""
        return self._binding.feedback(self._thread(inputs or {}), helpful, harmful, passed, text, reply)

    def _shaped(self, memory: str, turns: list[BaseMessage]) -> str | list[BaseMessage]:
        if self.return_messages:
            return [SystemMessage(memory), *turns] if memory else turns
        transcript = get_buffer_string(turns, human_prefix=self.human_prefix, ai_prefix=self.ai_prefix)
        return "\n\n".join(part for part in (memory, transcript) if part)

    def _own_keys(self) -> list[str]:
        return [key for key in (self.memory_key, self._space_from, self.thread_from) if isinstance(key, str)]

    def _question(self, inputs: Mapping[str, Any]) -> Message:
        return Message("user", said(inputs, "input_key", self.input_key, self._own_keys()), origin=inputs)

    def _thread(self, inputs: Mapping[str, Any]) -> Thread:
        space = self._binding.space(inputs, run=(inputs,))
        if self.thread_from is None:
            return space.thread(self.thread)
        if inputs.get(self.thread_from) is None:
            raise InputError(f"This call has no {self.thread_from!r} to name its thread.")
        return space.thread(str(inputs[self.thread_from]))
