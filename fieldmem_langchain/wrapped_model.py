"""Memory for a graph that is built by hand: a chat model that remembers."""

import asyncio
import json
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from functools import partial, reduce
from operator import add
from typing import Any, Literal, NamedTuple

from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    convert_to_messages,
    message_chunk_to_message,
)
from langchain_core.prompt_values import PromptValue
from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from pydantic_core import to_jsonable_python

from fieldmem_core import ConfigError, InputError, Receipt, Thread
from fieldmem_core.adapting import (
    Binding,
    MemorySource,
    Placement,
    checked_placement,
    finished_turn,
    needs_history,
    positive,
)
from fieldmem_langchain.messages import is_said_by_user, to_core
from fieldmem_langchain.prompting import NOTE, Prompted, Prompter, default_name
from fieldmem_langchain.replay import offered_to, replay_of
from fieldmem_langchain.runs import SpaceFrom, current_runtime, is_in_a_tool, named_thread


def with_memory(
    model: Runnable[Any, Any],
    memory: MemorySource,
    *,
    space: str | None = None,
    space_from: SpaceFrom | None = None,
    shared: Collection[str] = (),
    max_tokens: int | None = None,
    trim: bool = False,
    placement: Placement = "turn",
    on_error: Literal["raise", "log"] | None = None,
    timeout: float | None = None,
) -> Runnable[Any, Any]:
    """The model, recalling for each question and storing each turn when it answers without calling a tool.

    Args:
        model: A chat model, or any runnable that takes messages. Bind its tools before or afterwards.
        memory: This and the rest are as for `FieldMemoryMiddleware`.
    """
    if not isinstance(model, Runnable):
        raise ConfigError(f"model must be a chat model or another runnable, not {type(model).__name__}.")
    if max_tokens is not None:
        positive(max_tokens, "max_tokens")
    binding = Binding(
        memory, space=space, space_from=space_from, shared=shared, on_error=on_error, timeout=timeout
    )
    name = default_name("model", binding, space, space_from)
    return _Remembering(model, Prompter(binding, name, max_tokens, trim, checked_placement(placement)))


class _Call(NamedTuple):
    thread: Thread
    given: list[BaseMessage]
    prompted: Prompted
    stores: bool

    @property
    def messages(self) -> list[BaseMessage]:
        system = self.prompted.system
        return [system, *self.prompted.messages] if system else self.prompted.messages


class _Remembering(Runnable[Any, Any]):
    def __init__(self, model: Runnable[Any, Any], prompter: Prompter) -> None:
        self._model: Any = model
        self._prompter = prompter

    def bind_tools(self, *arguments: Any, **options: Any) -> "_Remembering":
        return _Remembering(self._model.bind_tools(*arguments, **options), self._prompter)

    def with_structured_output(self, *arguments: Any, **options: Any) -> "_Remembering":
        return _Remembering(self._model.with_structured_output(*arguments, **options), self._prompter)

    def invoke(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        call = self._start(input, config)
        return self._finish(call, self._model.invoke(call.messages, config, **options))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Any:
        call = await asyncio.to_thread(self._start, input, config)
        output = await self._model.ainvoke(call.messages, config, **options)
        return await asyncio.to_thread(self._finish, call, output)

    def stream(self, input: Any, config: RunnableConfig | None = None, **options: Any) -> Iterator[Any]:
        call = self._start(input, config)
        chunks = []
        for chunk in self._model.stream(call.messages, config, **options):
            chunks.append(chunk)
            yield chunk
        yield from self._finish_stream(call, chunks)

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        call = await asyncio.to_thread(self._start, input, config)
        chunks = []
        async for chunk in self._model.astream(call.messages, config, **options):
            chunks.append(chunk)
            yield chunk
        for chunk in await asyncio.to_thread(self._finish_stream, call, chunks):
            yield chunk

    def _start(self, input: object, config: RunnableConfig | None) -> _Call:
        runtime = current_runtime()
        configurable = {**ensure_config().get("configurable", {}), **(config or {}).get("configurable", {})}
        space = self._prompter.binding.space(runtime.context, configurable, run=(runtime,))
        thread = named_thread(space, configurable.get("thread_id"))
        given = _messages(input)
        prompted = self._prompter.prompt(
            thread, given, self._receipt_so_far(given, space.name), config=config
        )
        return _Call(thread, given, prompted, stores=not is_in_a_tool(runtime))

    def _receipt_so_far(self, messages: Sequence[BaseMessage], space: str) -> Receipt:
        """It travels with the turn's tool calls, since the graph's state is not ours to write to."""
        for message in reversed(messages):
            if is_said_by_user(message):
                break
            note = message.response_metadata.get(NOTE)
            if isinstance(note, dict) and "receipt" in note:
                receipt = Receipt.from_json(note["receipt"])
                return receipt if receipt.space == space else Receipt(space, private=receipt.private)
        return Receipt(space)

    def _note(self, call: _Call, reply: AIMessage) -> dict[str, Any]:
        note = self._prompter.note(call.prompted, reply.response_metadata.get(NOTE))
        return note | {"receipt": call.prompted.receipt.to_json()} if reply.tool_calls else note

    def _finish(self, call: _Call, output: Any) -> Any:
        if not isinstance(output, AIMessage):
            self._store(call, AIMessage(_as_text(output)))
            return output
        if not (output.tool_calls or output.invalid_tool_calls):
            self._store(call, output)
        metadata = {**output.response_metadata, NOTE: self._note(call, output)}
        return output.model_copy(update={"response_metadata": metadata})

    def _finish_stream(self, call: _Call, chunks: Sequence[Any]) -> list[AIMessageChunk]:
        """A last chunk, which carries the note."""
        if not chunks:
            return []
        if not isinstance(
            chunks[0], AIMessageChunk
        ):  # a parser gives pieces of a text, or ever fuller values
            self._finish(call, "".join(chunks) if isinstance(chunks[0], str) else chunks[-1])
            return []
        whole = self._finish(call, message_chunk_to_message(reduce(add, chunks)))
        return [
            AIMessageChunk(content="", id=whole.id, response_metadata={NOTE: whole.response_metadata[NOTE]})
        ]

    def _store(self, call: _Call, reply: AIMessage) -> None:
        if not call.stores:
            return
        receipt = call.prompted.receipt
        asked = [place for place, message in enumerate(call.given) if is_said_by_user(message)]
        start = asked[-1] if asked and not needs_history(receipt) else 0
        history = [to_core(message) for message in (*call.given[start:], reply)]
        stored, fresh = finished_turn(history, with_tools=self._prompter.trim)
        binding = self._prompter.binding
        commit = partial(call.thread.commit, stored, fresh=fresh, receipt=receipt, shared=binding.shared)
        binding.store(call.thread, commit)
        if binding.verifies and (parts := offered_to(self._model)):
            system = next((each for each in call.given[:1] if isinstance(each, SystemMessage)), None)
            binding.offer_replay(call.thread, partial(replay_of, *parts, system))
            binding.record(call.thread, history)


def _messages(input: object) -> list[BaseMessage]:
    if isinstance(input, str):
        return [HumanMessage(input)]
    if isinstance(input, PromptValue):
        return input.to_messages()
    if not isinstance(input, Sequence):
        raise InputError(f'A model takes messages, such as state["messages"], not {type(input).__name__}.')
    return convert_to_messages(input)


def _as_text(output: object) -> str:
    """A structured answer. With `include_raw`, only what was parsed."""
    if isinstance(output, dict) and {"raw", "parsed"} <= output.keys():
        output = output["parsed"]
    if output is None or isinstance(output, str):
        return output or ""
    return json.dumps(to_jsonable_python(output, fallback=str), ensure_ascii=False)
