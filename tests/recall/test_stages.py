"""Stages hold no lock, and a recall outlasts the embedder."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from fieldmem_core import FieldMemory, Message
from tests.helpers import Flaky, fill, ids, outage


@pytest.mark.both_back_ends
def test_a_slow_reranker_holds_up_nobody(folder):
    inside, release = threading.Event(), threading.Event()

    def reranker(pairs):
        if pairs[0][0] == "slowly, the pets":
            inside.set()
            assert release.wait(120)
        return [0.0] * len(pairs)

    with FieldMemory(folder, reranker=reranker) as memory, ThreadPoolExecutor() as pool:
        ada = fill(memory.space("ada"))
        slow = pool.submit(ada.recall, "slowly, the pets")
        try:
            assert inside.wait(120)
            assert ids(ada.recall("Do I have pets?", 1)) == ["parrot"] and len(ada.records()) == 5
            memory.evolve()
            memory.space("bob").add("Hello")
            assert ada.forget("tax") == 1 and not slow.done()
        finally:
            release.set()
        assert "parrot" in ids(slow.result())


@pytest.mark.parametrize("question", ["Who is Pip?", "And who is Pip?", "And who is he?"])
def test_without_the_embedder_a_follow_up_is_answered_by_keyword(folder, question):
    embedder = Flaky()
    with FieldMemory(folder, embedder=embedder) as memory:
        fill(memory.space("ada")).add("Pip is my nephew")
        memory.flush()
        embedder.fault = outage
        earlier = [Message("user", "Pip called"), Message("assistant", "How nice.")]
        prompt = memory.space("ada").thread().prepare([*earlier, Message("user", question)])
        assert "Pip is my nephew" in prompt.memory
