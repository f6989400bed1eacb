"""Memory for LlamaIndex's chat engines and agents."""

import uuid
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any, Self

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemory
from pydantic import PrivateAttr, field_serializer

from fieldmem_core import ConfigError, FieldMemError, Prompt, Receipt, Record, Repair, Thread
from fieldmem_core.adapting import (
    Binding,
    MemorySource,
    Placement,
    checked_placement,
    is_behind,
    is_held,
    is_reply,
    positive,
    recent_start,
    without_prompt,
)
from fieldmem_llamaindex import arguments, steps, watching
from fieldmem_llamaindex.arguments import OnError, SpaceFrom
from fieldmem_llamaindex.injection import inject
from fieldmem_llamaindex.messages import from_core, to_core, unfolded
from fieldmem_llamaindex.open_turns import Key, OpenTurn
from fieldmem_llamaindex.shared_state import SharedState


class FieldChatMemory(BaseMemory):
    """A thread's window over long-term memory. Make one with `from_defaults`.

    The conversation is in the store and the fields are plain, so the JSON copy that a reused `Context`
    makes is as good as the original. The async methods are BaseMemory's, which run these in a thread.
    """

    binding: dict[str, Any]
    link: str
    thread: str = "default"
    max_tokens: int | None = None
    warn: bool = False
    record_cases: bool = False
    placement: Placement = "turn"
    open_receipt: str | None = None
    """In a copy that was made during a turn, what the turn has been shown. It holds no text."""

    _shared: SharedState = PrivateAttr()

    def model_post_init(self, context: object, /) -> None:
        self._shared = SharedState.named(self.link)
        watching.start()

    def __getstate__(self) -> dict[str, Any]:
        return {"__dict__": dict(self.__dict__)}  # BaseComponent unpickles by calling __init__ with these

    @field_serializer("open_receipt")
    def _save_receipt(self, _: str | None) -> str | None:
        """So that a run which waits for a person can go on in another worker, on the same prompt."""
        if self._shared.bound is None:
            return self.open_receipt
        try:
            receipt = self._open_turn(self._resolve()[2]).receipt
        except FieldMemError:  # it is saved outside any user's run, so it has no turn
            return None
        return receipt.to_json() if receipt else None

    @classmethod
    def class_name(cls) -> str:
        return "FieldChatMemory"

    @classmethod
    def from_defaults(  # type: ignore[override]
        cls,
        memory: MemorySource,
        *,
        space: str | None = None,
        space_from: SpaceFrom | None = None,
        thread: str = "default",
        shared: Collection[str] = (),
        max_tokens: int | None = None,
        warn: bool = False,
        record_cases: bool = False,
        on_error: OnError | None = None,
        timeout: float | None = None,
        thread_from: Callable[[], object] | None = None,
        placement: Placement = "turn",
    ) -> Self:
        """
        Args:
            memory: A FieldMemory, a folder or a config file.
            space: Whose memory this is. Give this or `space_from`.
            space_from: A function that names the space at each call, such as a ContextVar's `get`.
            thread: The conversation within the space.
            shared: Further spaces to recall from. They are never written to.
            max_tokens: The budget for all that `get` returns; by default the `window_tokens` setting.
            warn: Tell the model when turns are about to leave. For agents that have `memory_tools`.
            record_cases: Keep each turn as a `Case`, with its tool results, for `Space.propose` to replay.
            on_error: In an outage, "raise", or "log" and go on without memory.
            timeout: Seconds to wait for each call on the memory.
            thread_from: In place of `thread`, a function that names the conversation at each call.
            placement: "turn" keeps each prompt the start of the next. "system" gives all memory anew.
        """
        if max_tokens is not None:
            positive(max_tokens, "max_tokens")
        if thread_from is not None and thread != "default":
            raise ConfigError("Give thread (a name) or thread_from (a function), not both.")
        binding = arguments.binding(memory, space, space_from, shared, on_error, timeout, thread_from)
        name = binding.memory.space("any").thread(thread).name  # the core's check; it writes nothing
        made = cls(
            binding=binding.to_dict(),
            link=uuid.uuid4().hex,
            thread=name,
            max_tokens=max_tokens,
            warn=warn,
            record_cases=record_cases,
            placement=checked_placement(placement),
        )
        made._shared.bound = binding
        return made

    def get(self, input: str | ChatMessage | None = None, **kwargs: Any) -> list[ChatMessage]:
        """The window, with what is recalled for `input` or else for the open question. Stores nothing."""
        binding, thread, key = self._resolve()
        query = (input.content if isinstance(input, ChatMessage) else input) or None
        budget = self.max_tokens or binding.memory.settings.window_tokens
        budget = max(1, budget - (kwargs.get("initial_token_count") or 0))
        turn = self._open_turn(key)
        prompt = self._prompt(binding, thread, key, turn, query, budget)
        if prompt is None:
            return from_core([*turn.late, *turn.messages])
        messages = from_core(prompt.turns)
        if prompt.memory:
            # The context engines ask before they put the question, so it is not there to carry the text.
            if query is not None and not _is_open(prompt):
                inject(messages, prompt.memory, into="system")
            else:
                inject(messages, prompt.memory, into="first" if self.placement == "turn" else "last")
        return messages

    def get_all(self) -> list[ChatMessage]:
        """The conversation since the last reset, without recalled text."""
        binding, thread, key = self._resolve()
        return from_core(binding.guarded(thread.messages, list(self._open_turn(key).messages), thread))

    def put(self, message: ChatMessage) -> None:
        self.put_messages([message])

    def put_messages(self, messages: list[ChatMessage]) -> None:
        binding, thread, key = self._resolve()
        turn = self._open_turn(key)
        new = to_core(messages)
        receipt = None if any(message.role == "user" for message in new) else turn.receipt
        written = _write(binding, thread, lambda: thread.put(new, receipt=receipt, shared=binding.shared))
        self._shared.open_turns.note(key, [*turn.messages, *new], written=written, goes_on=True)
        self.open_receipt = None
        if (self.record_cases or binding.verifies) and new and is_reply(new[-1]):
            watching.offer_replay(binding, thread)
            binding.record(thread, [*turn.messages, *unfolded(messages)])

    def set(self, messages: list[ChatMessage]) -> None:
        """Make these the conversation, and store those that are new. Nothing is forgotten."""
        binding, thread, key = self._resolve()
        start = recent_start(messages, lambda message: getattr(message, "role", None) == "user")
        recent = to_core(messages[start:])
        is_unchanged = start and binding.guarded(
            partial(is_held, thread, recent, len(messages)), False, thread
        )
        written = bool(is_unchanged) or _write(
            binding, thread, partial(thread.set, to_core(messages[:start]) + recent)
        )
        self._shared.open_turns.note(key, recent, written=written)

    def reset(self) -> None:
        """Empty the window. Nothing is forgotten."""
        binding, thread, key = self._resolve()
        self._shared.open_turns.note(key, (), written=True)
        binding.store(thread, thread.reset)

    def feedback(
        self,
        *,
        helpful: Iterable[Record | str] = (),
        harmful: Iterable[Record | str] = (),
        passed: bool | None = None,
        text: str | None = None,
        reply: Record | str | None = None,
    ) -> Repair | None:
        """Say how a turn went, as `Thread.feedback` does."""
        binding, thread, _ = self._resolve()
        return binding.feedback(thread, helpful, harmful, passed, text, reply)

    def _prompt(
        self, binding: Binding, thread: Thread, key: Key, turn: OpenTurn, query: str | None, budget: int
    ) -> Prompt | None:
        question = turn.messages[0].content if turn.messages else query or ""
        is_same_question = query is None or query.strip() == question.strip()
        grows = self.placement == "turn"
        if grows and is_same_question and (prompt := turn.unchangeable_prompt(key[0])):
            return prompt
        # Agents read once more after their reply, when there is no question left to recall for.
        recalls = query is not None or not turn.answered
        so_far = turn.receipt if grows and is_same_question else None
        prepare = partial(
            binding.prepare,
            thread,
            [*turn.late, *turn.messages] if turn.late and is_behind(thread) else turn.not_in_store,
            budget,
            warn=self.warn,
            recall=recalls,
            query=query,
            placement=self.placement,
            receipt=so_far,
        )
        prompt = steps.recall(query or question, prepare) if recalls and not so_far else prepare()
        if prompt and _is_open(prompt):
            receipt = turn.receipt | prompt.receipt if turn.receipt else prompt.receipt
            self._shared.open_turns.note_prompt(key, prompt, receipt)
        elif prompt is None and grows and turn.messages:
            self._shared.open_turns.note_prompt(key, None, without_prompt(turn.receipt or Receipt(key[0])))
        return prompt

    def _open_turn(self, key: Key) -> OpenTurn:
        turn = self._shared.open_turns.of(key)
        if turn == OpenTurn() and self.open_receipt:
            saved = Receipt.from_json(self.open_receipt)
            return turn._replace(receipt=saved if saved.space == key[0] else None)
        return turn

    def _resolve(self) -> tuple[Binding, Thread, Key]:
        binding = self._shared.binding(self.binding)
        space = binding.space()
        thread = binding.thread(space, self.thread)
        return binding, thread, (space.name, thread.name)


def _write(binding: Binding, thread: Thread, change: Callable[[], None]) -> bool:
    """False if it is left for later."""

    def write() -> bool:
        change()
        return True

    return bool(binding.store(thread, write))


def _is_open(prompt: Prompt) -> bool:
    return bool(prompt.turns) and not is_reply(prompt.turns[-1])
