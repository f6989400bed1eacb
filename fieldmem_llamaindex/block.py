"""Long-term memory as a block of LlamaIndex's built-in `Memory`."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemoryBlock, InsertMethod, Memory
from llama_index.core.storage.chat_store.base_db import MessageStatus
from pydantic import PrivateAttr

from fieldmem_core import Message, Receipt, Record, Repair, Thread
from fieldmem_core.adapting import Binding, MemorySource, finished_turn, is_reply, positive, without_prompt
from fieldmem_llamaindex import arguments, steps, watching
from fieldmem_llamaindex.arguments import OnError, SpaceFrom
from fieldmem_llamaindex.injection import inject
from fieldmem_llamaindex.messages import as_prompted, to_core, unfolded
from fieldmem_llamaindex.open_turns import OpenTurns

_placing_themselves: ContextVar[Sequence[object]] = ContextVar("fieldmem_blocks", default=())
"""The blocks whose text is added after `Memory` has made its prompt."""


class FieldMemoryBlock(BaseMemoryBlock[str]):
    """Recalls for the last question. Each session of the `Memory` is a thread.

    `Memory` writes to its blocks only on overflow, so this one also stores the finished turns that it is
    shown when it is read. A chat engine does not read after its last reply: for that, use `as_memory`.
    """

    max_tokens: int | None = None
    record_cases: bool = False

    _binding: Binding = PrivateAttr()
    _open_turns: OpenTurns = PrivateAttr(default_factory=OpenTurns)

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
        watching.start()
        self._binding = Binding(
            memory, space=space, space_from=space_from, shared=shared, on_error=on_error, timeout=timeout
        )

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self.model_copy()  # copies share the store, which cannot be copied

    def as_memory(self, **options: Any) -> Memory:
        """A `Memory` with this block that stores every turn as it ends, and whose prompts only grow.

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
        reply: Record | str | None = None,
        session_id: str,
    ) -> Repair | None:
        """Say how a turn went, as `Thread.feedback` does."""
        return self._binding.feedback(self._thread(session_id), helpful, harmful, passed, text, reply)

    async def _aget(self, messages: list[ChatMessage] | None = None, **block_kwargs: Any) -> str:
        if any(block is self for block in _placing_themselves.get()):
            return ""
        return await asyncio.to_thread(self._read, messages or [], block_kwargs.get("session_id"))

    async def _aput(self, messages: list[ChatMessage]) -> None:
        if messages:
            await asyncio.to_thread(self._overflow, messages)

    def _read(self, messages: Sequence[ChatMessage], session: str | None) -> str:
        thread, history = self._thread(session), to_core(messages)
        said = _said(_finished(history))
        self._commit(thread, said, messages)
        question = next((message.content for message in reversed(history) if message.role == "user"), "")
        shown = [*said, Message("user", question)]
        prompt = steps.recall(
            question, partial(self._binding.prepare, thread, shown, self.max_tokens, trim=False)
        )
        return prompt.memory if prompt else ""

    def _grown(self, messages: list[ChatMessage], session: str) -> list[ChatMessage]:
        """Copies of a history that ends in an open turn, each question with what was recalled for it."""
        thread = self._thread(session)
        key = (self._binding.space({"session_id": session}).name, session)
        copies = [message.model_copy(update={"blocks": list(message.blocks)}) for message in messages]
        history = [replace(each, origin=copy) for copy in copies for each in to_core([copy])]
        self._commit(thread, _said(_finished(history)), messages)
        turn = self._open_turns.of(key)
        prompt = turn.unchangeable_prompt(key[0])
        if prompt is None or len(prompt.turns) != len(history):
            options = {"trim": False, "placement": "turn", "receipt": turn.receipt}
            prepare = partial(self._binding.prepare, thread, history, self.max_tokens, **options)
            prompt = prepare() if turn.receipt else steps.recall(history[-1].content, prepare)
            receipt = prompt.receipt if prompt else without_prompt(turn.receipt or Receipt(key[0]))
            self._open_turns.note_prompt(key, prompt, receipt)
        turns = prompt.turns if prompt else [replace(each, reasoning="stale") for each in history]
        for own, prompted in zip(history, turns, strict=True):
            as_prompted(own.origin, prompted)
        if prompt and prompt.memory:
            inject(copies, prompt.memory, into="first")
        return copies

    def _overflow(self, messages: Sequence[ChatMessage]) -> None:
        thread = self._thread(messages[0].additional_kwargs.get("session_id"))
        self._commit(thread, _said(to_core(messages)), messages)

    def _write_through(self, before: Sequence[ChatMessage], new: Sequence[ChatMessage], session: str) -> None:
        key = (self._binding.space({"session_id": session}).name, session)
        asks = any(message.role == "user" for message in new)
        receipt = None if asks else self._open_turns.of(key).receipt
        earlier = to_core(before)
        said = _said(_finished([*earlier, *to_core(new)]))
        fresh = len(said) - len(_said(_finished(earlier)))
        if fresh:
            self._commit(self._thread(session), said, [*before, *new], fresh, receipt)
        if fresh or asks:
            self._open_turns.note(key, (), written=True)

    def _commit(
        self,
        thread: Thread,
        said: Sequence[Message],
        whole: Sequence[ChatMessage],
        fresh: int = 0,
        receipt: Receipt | None = None,
    ) -> None:
        commit = partial(thread.commit, said, fresh=fresh, receipt=receipt, shared=self._binding.shared)
        stored = self._binding.store(thread, commit) if said else None
        # Every read shows the old turns again; only one that was just stored is a new case.
        if (self.record_cases or self._binding.verifies) and (stored or fresh) and is_reply(said[-1]):
            watching.offer_replay(self._binding, thread)
            self._binding.record(thread, _finished(unfolded(whole)))

    def _thread(self, session: str | None) -> Thread:
        return self._binding.space({"session_id": session}).thread(session or "default")


class WriteThroughMemory(Memory):
    """Shows each reply to its FieldMemoryBlocks at once, not at the next read."""

    async def aget(self, input: str | ChatMessage | None = None, **block_kwargs: Any) -> list[ChatMessage]:
        """A block that may be dropped, or that goes into the system message, is left to `Memory`."""
        history = await self.aget_all(status=MessageStatus.ACTIVE)
        is_open = bool(history) and history[-1].role in ("user", "tool")
        grows = is_open and self.insert_method == InsertMethod.USER
        ours = [block for block in self._own_blocks() if grows and block.priority == 0][:1]
        token = _placing_themselves.set(ours)
        try:
            messages = await super().aget(input, **block_kwargs)
        finally:
            _placing_themselves.reset(token)
        for block in ours:
            messages = await asyncio.to_thread(block._grown, messages, self.session_id)
        return messages

    async def aput(self, message: ChatMessage) -> None:
        await self.aput_messages([message])

    async def aput_messages(self, messages: list[ChatMessage]) -> None:
        is_question = all(message.role == "user" for message in messages)
        before = [] if is_question else await self.aget_all(status=MessageStatus.ACTIVE)
        for block in self._own_blocks():
            await asyncio.to_thread(block._write_through, before, messages, self.session_id)
        await super().aput_messages(messages)

    def _own_blocks(self) -> list[FieldMemoryBlock]:
        return [block for block in self.memory_blocks if isinstance(block, FieldMemoryBlock)]


def _finished(history: Sequence[Message]) -> Sequence[Message]:
    """Up to the last reply: a question is stored with its answer, so a failed turn leaves nothing."""
    return history[: next((i + 1 for i in reversed(range(len(history))) if is_reply(history[i])), 0)]


def _said(history: Sequence[Message]) -> list[Message]:
    """Only the words, since `Memory` keeps the history itself."""
    spoken, _ = finished_turn([m for m in history if m.role != "system"], with_tools=False)
    return [replace(message, extra=None) for message in spoken]
