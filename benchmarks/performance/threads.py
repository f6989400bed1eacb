"""What memory costs a conversation: in the provider's cache, and in time on a long thread."""

import argparse
import json
import tempfile
import uuid
from collections.abc import Callable, Iterator
from itertools import cycle, islice, pairwise
from statistics import mean, median
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import SimpleChatModel
from langchain_core.messages import convert_to_messages
from langgraph.checkpoint.memory import InMemorySaver
from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.memory import ChatMemoryBuffer

from benchmarks import histories
from benchmarks.harness import percent, print_table
from benchmarks.performance.timing import figures, interleave
from benchmarks.requests import holds, plain
from fieldmem_core import FieldMemory
from fieldmem_langchain import FieldMemoryMiddleware
from fieldmem_llamaindex import FieldChatMemory

PEOPLE = histories.LEFT_OUT
TURNS = 20
LENGTHS = (200, 2000)  # messages
TIMED = 15

_SYSTEM = "You are a personal assistant. Answer briefly, and ask when a request is unclear."
_THREAD: Any = {"configurable": {"thread_id": "t"}}

Answer = Callable[[list[tuple[str, str]]], str]
"""Is given a prompt's roles and texts."""


class _Model(SimpleChatModel):
    answer: Answer

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def _call(self, messages: list[Any], *_: Any, **__: Any) -> str:
        return self.answer([(message.type, message.content) for message in messages])


def _agent(answer: Answer, memory: FieldMemory | None, saver: Any, **options: Any) -> Any:
    middleware = [FieldMemoryMiddleware(memory, **options)] if memory else []
    return create_agent(
        _Model(answer=answer), system_prompt=_SYSTEM, middleware=middleware, checkpointer=saver
    )


def _plain_buffer() -> ChatMemoryBuffer:
    """It counts no tokens, which on a long thread would take it seconds."""
    return ChatMemoryBuffer.from_defaults(token_limit=4000, tokenizer_fn=lambda _: [])


def _engine(answer: Answer, memory: FieldMemory | None, **options: Any) -> SimpleChatEngine:
    def reply(messages: list[ChatMessage], **_: Any) -> ChatMessage:
        return ChatMessage(
            role="assistant", content=answer([(m.role.value, m.content or "") for m in messages])
        )

    chat = FieldChatMemory.from_defaults(memory, **options) if memory else _plain_buffer()
    llm = MockFunctionCallingLLM(response_generator=reply, is_chat_model=True)
    return SimpleChatEngine.from_defaults(llm=llm, memory=chat, system_prompt=_SYSTEM)


def langchain(answer: Answer, memory: FieldMemory | None, **options: Any) -> Callable[[str], object]:
    agent = _agent(answer, memory, InMemorySaver(), **options)
    return lambda text: agent.invoke({"messages": [("user", text)]}, _THREAD)


def llamaindex(answer: Answer, memory: FieldMemory | None, **options: Any) -> Callable[[str], object]:
    return _engine(answer, memory, **options).chat


def _repeated(before: list[tuple[str, str]], after: list[tuple[str, str]]) -> float:
    """By whole messages, which is as finely as a provider's cache marks can be set."""
    common = next(
        (place for place, (old, new) in enumerate(zip(before, after, strict=False)) if old != new),
        len(before),
    )
    return len(json.dumps(after[:common])) / len(json.dumps(after))


def caching(memory: FieldMemory) -> Iterator[list[str]]:
    """Each turn is another everyday request, so that each recalls something new."""
    for make in (langchain, llamaindex):
        for placement in (None, "system", "turn"):
            repeated, shown, sizes = [], [], []
            for person in PEOPLE:
                history = histories.read(person)
                space = memory.space(str(uuid.uuid4()))
                space.add_many(history.messages)
                memory.flush()
                replies = iter([each["text"] for each in history.messages if each["role"] == "assistant"])
                prompts: list[list[tuple[str, str]]] = []

                def answer(prompt: Any, prompts: Any = prompts, replies: Any = replies) -> str:
                    prompts.append(prompt)
                    return "".join(reversed(next(replies)))  # as long as a real one, and no evidence

                say = make(answer, memory if placement else None, space=space.name, placement=placement)
                for request in history.requests[:TURNS]:
                    say(request.text)
                    seen = plain(" ".join(text for _, text in prompts[-1]))
                    shown.append(mean(holds(seen, runs) for runs in request.needs))
                repeated += [_repeated(*pair) for pair in pairwise(prompts)]
                sizes.append(len(json.dumps(prompts[-1])))
            name = f"{make.__name__}, {placement or 'no memory'}"
            yield [name, percent(repeated), percent(shown), f"{mean(sizes):,.0f}"]


def _long_thread(length: int) -> list[tuple[str, str]]:
    said = [each["text"] for person in histories.FITTED for each in histories.read(person).messages]
    return list(zip(cycle(("user", "assistant")), islice(cycle(said), length)))


def _resending(way: str, memory: FieldMemory | None, length: int) -> Callable[[int], object]:
    """A turn of a caller that holds the whole thread."""
    history = _long_thread(length)
    questions = [each.text for person in PEOPLE for each in histories.read(person).requests]
    space = str(uuid.uuid4())
    agent = _agent(
        lambda _: "Noted.", memory, InMemorySaver() if way == "checkpointer" else None, space=space
    )
    engine = _engine(lambda _: "Noted.", memory, space=space)
    unsent = convert_to_messages(history)

    def turn(number: int) -> None:
        question = ("user", questions[number])
        if way == "checkpointer":
            agent.invoke({"messages": [*unsent, question]}, _THREAD)
            unsent.clear()
        elif way == "stateless":
            agent.invoke({"messages": [*history, question]}, _THREAD)
        else:
            engine.chat(question[1], [ChatMessage(role=role, content=text) for role, text in history])
        history.extend((question, ("assistant", "Noted.")))

    for warming in (-1, -2):
        turn(warming)
        if memory:
            memory.flush()
    return turn


def long_threads(memory: FieldMemory) -> Iterator[list[str]]:
    for way in ("checkpointer", "stateless", "chat_history"):
        arms = {
            (ours, length): _resending(way, memory if ours else None, length)
            for ours in (False, True)
            for length in LENGTHS
        }
        times = {
            key: median(each)
            for key, each in interleave(
                arms, TIMED, settle=lambda _: memory._store.flush(closing=True)
            ).items()
        }
        short, long = (times[True, length] - times[False, length] for length in LENGTHS)
        yield [way, *figures(*(times[False, length] for length in LENGTHS), short, long, long / short)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("caching", "length"))
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as folder, FieldMemory(folder) as memory:
        if only != "length":
            print_table(
                ["%", "repeats the request before", "needs shown", "last request, characters"],
                list(caching(memory)),
            )
        if only != "caching":
            columns = [f"{part}, {length}" for part in ("bare", "our part") for length in LENGTHS]
            print_table(["median ms", *columns, "ratio"], list(long_threads(memory)))


if __name__ == "__main__":
    main()
