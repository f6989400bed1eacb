"""Memory for LlamaIndex's chat engines and agents."""

from collections.abc import Callable, Collection
from typing import Any, Literal, Self

from llama_index.core.base.llms.types import ChatMessage, TextBlock
from llama_index.core.memory import BaseMemory
from pydantic import PrivateAttr

from fieldmem_core import Message, Thread
from fieldmem_core.adapting import Binding, MemorySource
from fieldmem_llamaindex.messages import from_core, to_core


class FieldChatMemory(BaseMemory):
    """A thread's window over long-term memory. Make one with `from_defaults`.

    All its state is in the store and its fields are plain, so the JSON copy that a reused `Context`
    makes of it is as good as the original.
    """

    binding: dict[str, Any]
    thread: str = "default"
    max_tokens: int | None = None

    _bound: Binding | None = PrivateAttr(None)

    @classmethod
    def class_name(cls) -> str:
        return "FieldChatMemory"

    @classmethod
    def from_defaults(  # type: ignore[override]
        cls,
        memory: MemorySource,
        *,
        space: str | None = None,
        thread: str = "default",
        shared: Collection[str] = (),
        max_tokens: int | None = None,
        on_error: Literal["raise", "log"] | None = None,
        timeout: float | None = None,
    ) -> Self:
        binding = Binding(memory, space=space, shared=shared, on_error=on_error, timeout=timeout)
        made = cls(binding=binding.to_dict(), thread=thread, max_tokens=max_tokens)
        made._bound = binding
        return made

    def get(self, input: str | None = None, **kwargs: Any) -> list[ChatMessage]:
        binding, thread = self._binding(), self._thread()
        budget = (self.max_tokens or binding.memory.settings.window_tokens) - kwargs.get(
            "initial_token_count", 0
        )
        prompt = binding.guarded(
            lambda: thread.prepare((), max(budget, 1), shared=binding.shared, query=input), None
        )
        if prompt is None:
            return []
        messages = [from_core(turn) for turn in prompt.turns]
        if prompt.memory and messages and messages[-1].role == "user":
            # Not as a system message, which ReActAgent would discard.
            messages[-1].blocks.insert(0, TextBlock(text=prompt.memory))
        elif prompt.memory:
            messages.insert(0, ChatMessage(role="system", content=prompt.memory))
        return messages

    def get_all(self) -> list[ChatMessage]:
        messages = self._binding().guarded(self._thread().messages, list[Message]())
        return [from_core(message) for message in messages]

    def put(self, message: ChatMessage) -> None:
        self.put_messages([message])

    def put_messages(self, messages: list[ChatMessage]) -> None:
        self._write(lambda thread: thread.put([to_core(message) for message in messages]))

    def set(self, messages: list[ChatMessage]) -> None:
        self._write(lambda thread: thread.set([to_core(message) for message in messages]))

    def reset(self) -> None:
        self._write(Thread.reset)

    def _write(self, change: Callable[[Thread], None]) -> None:
        thread = self._thread()
        self._binding().guarded(lambda: change(thread), None)

    def _binding(self) -> Binding:
        if self._bound is None:
            self._bound = Binding.from_dict(self.binding)
        return self._bound

    def _thread(self) -> Thread:
        return self._binding().space().thread(self.thread)
