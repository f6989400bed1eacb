"""One side of `against`. It runs on the other checkout's code too, so it uses only what was released."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel

import fieldmem_core
from benchmarks.harness import CachedEmbedder, by_words
from fieldmem_core import FieldMemory
from fieldmem_langchain import FieldMemoryMiddleware

REPLY = {"role": "assistant", "content": "I see, and I will keep that in mind."}


def operations(memory: FieldMemory) -> dict[str, Callable[[str], object]]:
    space = memory.space("user")
    agent = create_agent(
        FakeListChatModel(responses=[REPLY["content"]]),
        middleware=[FieldMemoryMiddleware(memory, space="user")],
    )

    def turn(text: str) -> None:
        question = {"role": "user", "content": text}
        space.thread("committed").prepare([question])
        space.thread("committed").commit([question, REPLY], fresh=2)

    def turn_by_put(text: str) -> None:
        space.thread("put").put([{"role": "user", "content": text}])
        space.thread("put").prepare()
        space.thread("put").put([REPLY])

    return {
        "recall": space.recall,
        "context": space.context,
        "add": lambda text: space.add(text, role="user"),
        "turn": turn,
        "turn by put": turn_by_put,
        "middleware": lambda text: agent.invoke({"messages": [("user", text)]}),
        "flush": lambda _: memory.flush(),
    }


def serve(folder: str, messages: str, embedder: str) -> None:
    is_default = embedder == "default"
    with FieldMemory(folder, embedder=CachedEmbedder() if is_default else by_words) as memory:
        memory.space("user").add_many(map(json.loads, Path(messages).read_bytes().splitlines()))
    with FieldMemory(folder, embedder="default" if is_default else by_words) as memory:
        calls = operations(memory)
        print(Path(fieldmem_core.__file__).resolve(), flush=True)
        for operation, text in map(json.loads, sys.stdin):
            start = time.perf_counter()
            calls[operation](text)
            print(1000 * (time.perf_counter() - start), flush=True)


if __name__ == "__main__":
    serve(*sys.argv[1:])
