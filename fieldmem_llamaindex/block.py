"""Long-term memory as a block of LlamaIndex's built-in `Memory`."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemoryBlock, InsertMethod, Memory
from llama_index.core.storage.chat_store.base_db import MessageStatus
from pydantic import PrivateAttr

from fieldmem_core import Message, Record, Repair, Thread
from fieldmem_core.adapting import Binding, MemorySource, finished_turn, is_reply, positive
from fieldmem_llamaindex import arguments
from fieldmem_llamaindex.arguments import OnError, SpaceFrom
from fieldmem_llamaindex.messages import to_core, unfolded


class FieldMemoryBlock(BaseMemoryBlock[str]):
    """Recalls for the last question. Each session of the `Memory` is a thread.

    `Memory` writes to its blocks only on overflow, so this one also stores the finished turns that it is
    shown when it is read. A chat engine does not read after its last reply: for that, use `as_memory`.
    """

    max_tokens: int | None = None
    record_cases: bool = False

    _binding: Binding = PrivateAttr()

    def __init__(
        self,
        memory: MemorySource,
        *,
        space: str | None = None,
        space_from: SpaceFrom | Literal["session_id"] | None = None,
        shared: Collection[str] = (),
        max_tokens: int | None = None,
        record_cases: bool = False,
        on_error: OnError | None = None,
        timeout: float | None = None,
        name: str = "fieldmem",
        priority: int = 0,
    ) -> None:
        """
        Args:
            space_from: A function that names the space, or "session_id" for that of the `Memory`.
            max_tokens: The budget for the block's text; by default `context_tokens` plus `profile_tokens`.
            record_cases: Keep each turn as a `Case`, with its tool results, for `Space.propose` to replay.
            priority: 0 keeps the block whole. With any other, `Memory` drops it when short of room.
        """
        if max_tokens is not None:
            positive(max_tokens, "max_tokens")
        if space_from != "session_id":
            arguments.function(space_from)
        super().__init__(name=name, priority=priority)
        self.max_tokens = max_tokens
        self.record_cases = record_cases
        self._binding = Binding(
            memory, space=space, space_from=space_from, shared=shared, on_error=on_error, timeout=timeout
        )

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self.model_copy()  # copies share the store, which cannot be copied

    def as_memory(self, **options: Any) -> Memory:
        """A `Memory` with this block that stores every turn as it ends.

        Takes the arguments of `Memory.from_defaults`. Blocks go into the user's message unless
        `insert_method` says otherwise, since ReActAgent discards a system message.
        """
        others = [block for block in options.pop("memory_blocks", None) or () if block is not self]
        options.setdefault("insert_method", InsertMethod.USER)
        return WriteThroughMemory.from_defaults(memory_blocks=[self, *others], **options)

    def feedback(
        self,
        *,
        helpful: Iterable[Record | str] = (),
        harmful: Iterable[Record | str] = (),
        passed: bool | None = None,
        text: str | None = None,
        session_id: str,
    ) -> Repair | None:
        """Say how a session's last turn went, as `Thread.feedback` does."""
        return self._binding.feedback(self._thread(session_id), helpful, harmful, passed, text)

    async def _aget(self, messages: list[ChatMessage] | None = None, **block_kwargs: Any) -> str:
        return await asyncio.to_thread(self._read, messages or [], block_kwargs.get("session_id"))

    async def _aput(self, messages: list[ChatMessage]) -> None:
        if messages:
            await asyncio.to_thread(self._overflow, messages)

    def _read(self, messages: Sequence[ChatMessage], session: str | None) -> str:
        thread, history = self._thread(session), to_core(messages)
        said = _said(_finished(history))
        self._commit(thread, said, messages)
        question = next((message.content for message in reversed(history) if message.role == "user"), "")

        def prepare(*, recall: bool) -> str | None:
            shown, shared = [*said, Message("user", question)], self._binding.shared
            return self._binding.guarded(
                lambda: (
                    thread.prepare(shown, self.max_tokens, trim=False, recall=recall, shared=shared).memory
                ),
                None,
                thread,
            )

        text = prepare(recall=True)
        return (prepare(recall=False) or "") if text is None else text

    def _overflow(self, messages: Sequence[ChatMessage]) -> None:
        thread = self._thread(messages[0].additional_kwargs.get("session_id"))
        self._commit(thread, _said(to_core(messages)), messages)

    def _write_through(self, before: Sequence[ChatMessage], new: Sequence[ChatMessage], session: str) -> None:
        earlier = to_core(before)
        said = _said(_finished([*earlier, *to_core(new)]))
        if fresh := len(said) - len(_said(_finished(earlier))):
            self._commit(self._thread(session), said, [*before, *new], fresh)

    def _commit(
        self, thread: Thread, said: Sequence[Message], whole: Sequence[ChatMessage], fresh: int = 0
    ) -> None:
        stored = self._binding.guarded(
            lambda: thread.commit(said, fresh=fresh, shared=self._binding.shared), None, thread
        )
        # Every read shows the old turns again; only one that was just stored is a new case.
        if self.record_cases and stored is not None and (stored or fresh) and said and is_reply(said[-1]):
            self._binding.record(thread, _finished(unfolded(whole)))

    def _thread(self, session: str | None) -> Thread:
        return self._binding.space({"session_id": session}).thread(session or "default")


class WriteThroughMemory(Memory):
    """Shows each reply to its FieldMemoryBlocks at once, not at the next read."""

    async def aput(self, message: ChatMessage) -> None:
        await self.aput_messages([message])

    async def aput_messages(self, messages: list[ChatMessage]) -> None:
        if any(message.role != "user" for message in messages):
            before = await self.aget_all(status=MessageStatus.ACTIVE)
            for block in self.memory_blocks:
                if isinstance(block, FieldMemoryBlock):
                    await asyncio.to_thread(block._write_through, before, messages, self.session_id)
        await super().aput_messages(messages)


def _finished(history: Sequence[Message]) -> Sequence[Message]:
    """Up to the last reply: a question is stored with its answer, so a failed turn leaves nothing."""
    return history[: next((i + 1 for i in reversed(range(len(history))) if is_reply(history[i])), 0)]


def _said(history: Sequence[Message]) -> list[Message]:
    """Only the words, since `Memory` keeps the history itself."""
    spoken, _ = finished_turn([m for m in history if m.role != "system"], with_tools=False)
    return [replace(message, extra=None) for message in spoken]
