"""Memory for LlamaIndex's chat engines and agents."""

import uuid
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any, Self

from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.memory import BaseMemory
from pydantic import PrivateAttr

from fieldmem_core import Message, Prompt, Record, Repair, Space, Thread
from fieldmem_core.adapting import Binding, MemorySource, is_reply, positive
from fieldmem_llamaindex import arguments
from fieldmem_llamaindex.arguments import OnError, SpaceFrom
from fieldmem_llamaindex.injection import inject
from fieldmem_llamaindex.messages import from_core, to_core, unfolded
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

    _shared: SharedState = PrivateAttr()

    def model_post_init(self, context: object, /) -> None:
        self._shared = SharedState.named(self.link)

    def __getstate__(self) -> dict[str, Any]:
        return {"__dict__": dict(self.__dict__)}  # BaseComponent unpickles by calling __init__ with these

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
        """
        if max_tokens is not None:
            positive(max_tokens, "max_tokens")
        binding = arguments.binding(memory, space, space_from, shared, on_error, timeout)
        name = binding.memory.space("any").thread(thread).name  # the core's check; it writes nothing
        made = cls(
            binding=binding.to_dict(),
            link=uuid.uuid4().hex,
            thread=name,
            max_tokens=max_tokens,
            warn=warn,
            record_cases=record_cases,
        )
        made._shared.bound = binding
        return made

    def get(self, input: str | ChatMessage | None = None, **kwargs: Any) -> list[ChatMessage]:
        """The window, with what is recalled for `input` or else for the open question. Stores nothing."""
        binding, space = self._resolve()
        query = (input.content if isinstance(input, ChatMessage) else input) or None
        budget = self.max_tokens or binding.memory.settings.window_tokens
        budget = max(1, budget - (kwargs.get("initial_token_count") or 0))
        turn = self._shared.open_turns.of(space.name)

        def prepare(*, recall: bool) -> Prompt | None:
            return binding.guarded(
                lambda: space.thread(self.thread).prepare(
                    turn.unwritten, budget, warn=self.warn, recall=recall, shared=binding.shared, query=query
                ),
                None,
                space,
            )

        # Agents read once more after their reply, when there is no question left to recall for.
        prompt = prepare(recall=query is not None or not turn.answered) or prepare(recall=False)
        if prompt is None:
            return from_core(turn.messages)
        messages = from_core(prompt.turns)
        if prompt.memory:
            # The context engines ask before they put the question, so it is not there to carry the text.
            unanswered = bool(prompt.turns) and not is_reply(prompt.turns[-1])
            inject(messages, prompt.memory, into_question=unanswered or query is None)
        return messages

    def get_all(self) -> list[ChatMessage]:
        """The conversation since the last reset, without recalled text."""
        binding, space = self._resolve()
        turn = self._shared.open_turns.of(space.name)
        return from_core(binding.guarded(space.thread(self.thread).messages, list(turn.messages), space))

    def put(self, message: ChatMessage) -> None:
        self.put_messages([message])

    def put_messages(self, messages: list[ChatMessage]) -> None:
        binding, space = self._resolve()
        turn, new = self._shared.open_turns.of(space.name), to_core(messages)
        # A question that missed the store goes in with its reply. A new question takes its place.
        missed = () if new and new[0].role == "user" else turn.unwritten
        written = self._write(binding, space, partial(Thread.put, shared=binding.shared), [*missed, *new])
        self._shared.open_turns.note(space.name, [*turn.messages, *new], written=written)
        if self.record_cases and written and new and is_reply(new[-1]):
            binding.record(space.thread(self.thread), [*turn.messages, *unfolded(messages)])

    def set(self, messages: list[ChatMessage]) -> None:
        """Make these the conversation, and store those that are new. Nothing is forgotten."""
        binding, space = self._resolve()
        history = to_core(messages)
        written = self._write(binding, space, Thread.set, history)
        self._shared.open_turns.note(space.name, history, written=written)

    def reset(self) -> None:
        """Empty the window. Nothing is forgotten."""
        binding, space = self._resolve()
        self._shared.open_turns.note(space.name, (), written=True)
        binding.guarded(space.thread(self.thread).reset, None, space)

    def feedback(
        self,
        *,
        helpful: Iterable[Record | str] = (),
        harmful: Iterable[Record | str] = (),
        passed: bool | None = None,
        text: str | None = None,
    ) -> Repair | None:
        """Say how the last turn went, as `Thread.feedback` does."""
        binding, space = self._resolve()
        return binding.feedback(space.thread(self.thread), helpful, harmful, passed, text)

    def _write(
        self,
        binding: Binding,
        space: Space,
        change: Callable[[Thread, list[Message]], None],
        messages: list[Message],
    ) -> bool:
        def write() -> bool:
            change(space.thread(self.thread), messages)
            return True

        return binding.guarded(write, False, space)

    def _resolve(self) -> tuple[Binding, Space]:
        binding = self._shared.binding(self.binding)
        return binding, binding.space()
