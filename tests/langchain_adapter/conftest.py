import asyncio

import pytest

from fieldmem_core import FieldMemory
from tests.helpers import Flaky
from tests.langchain_adapter.scripted import Scripted, words


@pytest.fixture
def model():
    return Scripted()


@pytest.fixture
def embedder():
    return Flaky()


@pytest.fixture
def flaky(folder, embedder):
    """A memory that counts words as tokens, and whose embedder can be made to fail."""
    with FieldMemory(folder, embedder=embedder, tokenizer=words) as opened:
        yield opened
        embedder.fault = None


@pytest.fixture(params=["invoke", "ainvoke", "stream", "astream"])
def run(request):
    """Runs a runnable to its end, in each of the four ways."""

    async def drain(chunks):
        return [chunk async for chunk in chunks]

    def run(runnable, given, config=None, **options):
        if "stream" in request.param and hasattr(runnable, "stream_mode"):
            options["stream_mode"] = "messages"  # makes the model itself stream
        result = getattr(runnable, request.param)(given, config, **options)
        if request.param.startswith("a"):
            return asyncio.run(drain(result) if request.param == "astream" else result)
        return list(result) if request.param == "stream" else result

    return run
