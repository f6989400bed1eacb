"""The routes under /v1. Each makes one public call, and answers with its result.

A space's name may hold slashes, so it is never in a path. All but the listing take a body, which keeps users'
words out of a proxy's log.
"""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from hashlib import sha256
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated, Any, TextIO, cast

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.responses import StreamingResponse

from fieldmem_core import (
    Erasure,
    Hit,
    InputError,
    MemoryContext,
    Page,
    Profile,
    Receipt,
    Record,
    Repair,
    Statement,
)
from fieldmem_core.server.responses import answer
from fieldmem_core.server.service import bodies, limits
from fieldmem_core.server.service.caller import Caller
from fieldmem_core.values import checks

JSON_LINES = "application/x-ndjson"

_ID_LENGTH = 32
_EXPORT_IN_MEMORY = 64 * 2**20  # characters; a larger export waits in a temporary file that has no name
_EXPORT_PART = 2**16


async def _no_query_beside_a_body(request: Request) -> None:
    """Or `POST /v1/forget?dry_run=true` would delete."""
    if request.method == "POST" and request.scope["query_string"]:
        raise InputError("This route takes its arguments in the body, and none in the query string.")


router = APIRouter(prefix="/v1", dependencies=[Depends(_no_query_beside_a_body)])


@dataclass(frozen=True)
class Prompt:
    """What the model should see in this turn."""

    messages: list[dict[str, Any]]
    memory: str
    hits: list[Hit]
    profile: list[Statement]
    tokens: int
    receipt: Receipt


@dataclass(frozen=True)
class Removed:
    """How many memories were deleted."""

    removed: int


async def _caller(request: Request) -> Caller:
    """Async, or FastAPI would spend a thread on it."""
    caller: Caller = request.state.caller
    return caller


Calling = Annotated[Caller, Depends(_caller)]
IdempotencyKey = Annotated[
    str | None, Header(description="Any text that is new for each write, and the same in its retries.")
]


@router.post("/memories", response_model=Record)
def add(asked: bodies.Add, caller: Calling, idempotency_key: IdempotencyKey = None) -> Response:
    """Store a memory."""
    space = caller.to_write(asked.space)
    if asked.id is not None or idempotency_key is None:
        return answer(space.add(**asked.arguments()))
    write = [checks.name(idempotency_key, "Idempotency-Key"), asked.model_dump()]
    id = sha256(json.dumps(write, sort_keys=True).encode()).hexdigest()[:_ID_LENGTH]
    # Looked for first, since `add` would refuse the retry of a memory that has been updated since.
    return answer(space.get(id) or space.add(**{**asked.arguments(), "id": id}))


@router.get("/memories", response_model=Page)
def page(asked: Annotated[bodies.Listing, Query()], caller: Calling) -> Response:
    """List memories, newest first. A page's cursor asks for the next."""
    space = caller.to_read(asked.space)
    arguments = dict(asked.arguments())
    if asked.metadata is not None:
        arguments["metadata"] = limits.parse(asked.metadata, "metadata")
    return answer(space.page(**arguments))


@router.post("/update", response_model=Record)
def update(asked: bodies.Update, caller: Calling) -> Response:
    """Change what is given of a memory."""
    return answer(caller.to_write(asked.space).update(**asked.arguments()))


@router.post("/recall", response_model=list[Hit])
def recall(asked: bodies.Recall, caller: Calling) -> Response:
    """Find the memories that answer a question, the best first."""
    return answer(caller.to_read(asked.space, asked.further_spaces()).recall(**asked.arguments()))


@router.post("/context", response_model=MemoryContext)
def context(asked: bodies.Context, caller: Calling) -> Response:
    """Get what bears on a request, as a block for a prompt."""
    return answer(caller.to_read(asked.space, asked.further_spaces()).context(**asked.arguments()))


@router.post("/profile", response_model=Profile)
def profile(asked: bodies.ProfileOf, caller: Calling) -> Response:
    """Get what a model is told of the user with every request."""
    return answer(caller.to_read(asked.space).profile(**asked.arguments()))


@router.post("/prepare", response_model=Prompt)
def prepare(asked: bodies.Prepare, caller: Calling) -> Response:
    """Get the messages to send to the model, with the memory in them. Stores nothing."""
    thread = caller.to_read(asked.space, asked.further_spaces()).thread(asked.thread)
    made = thread.prepare(**asked.arguments())
    return answer(Prompt(made.messages, made.memory, made.hits, made.profile, made.tokens, made.receipt))


@router.post("/commit", response_model=list[Record])
def commit(asked: bodies.Commit, caller: Calling, idempotency_key: IdempotencyKey = None) -> Response:
    """Store what user and assistant said, and return the memories that are new."""
    thread = caller.to_write(asked.space, asked.further_spaces()).thread(asked.thread)
    thread._learn_by_itself()  # as under an adapter, since no route consolidates
    return answer(thread.commit(**asked.arguments(), idempotency_key=idempotency_key))


@router.post("/feedback", response_model=Repair)
def feedback(asked: bodies.Feedback, caller: Calling, idempotency_key: IdempotencyKey = None) -> Response:
    """Repair what a question, and any like it, recalls."""
    space = caller.to_write(asked.space, asked.further_spaces())
    arguments = {**asked.arguments(), "idempotency_key": idempotency_key}
    if asked.thread is None:
        return answer(space.feedback(asked.question or "", **arguments))
    thread = space.thread(asked.thread)
    thread._learn_by_itself()
    return answer(thread.feedback(**arguments))


@router.post("/forget", response_model=Removed | list[Erasure])
def forget(asked: bodies.Forget, caller: Calling) -> Response:
    """Delete memories for good, by ids or by filters. A dry run lists what would go."""
    result: int | list[Erasure] = caller.to_write(asked.space).forget(**asked.arguments())
    if isinstance(result, int):
        return answer(Removed(result))
    # Quotes are cut from coupled spaces too, whose names this caller may not know.
    return answer([erasure for erasure in result if caller.token.may_read(erasure.space)])


@router.post("/erase", response_model=Removed)
def erase(asked: bodies.InSpace, caller: Calling) -> Response:
    """Delete a whole space for good."""
    return answer(Removed(caller.to_write(asked.space).erase()))


@router.post("/export", response_class=Response, responses={200: {"content": {JSON_LINES: {}}}})
def export(asked: bodies.InSpace, caller: Calling) -> Response:
    """Get a whole space as JSON Lines, which `fieldmem import` restores."""
    space = caller.to_read(asked.space)
    # Written whole first: a slow client would hold a snapshot open, which keeps every forget from ending.
    with ExitStack() as on_failure:
        copy = on_failure.enter_context(
            SpooledTemporaryFile(_EXPORT_IN_MEMORY, "w+", encoding="utf-8", newline="")
        )
        space.export(cast(TextIO, copy))
        on_failure.pop_all()
    return StreamingResponse(_parts(copy), media_type=JSON_LINES)


def _parts(copy: IO[str]) -> Iterator[str]:
    with copy:
        copy.seek(0)
        while part := copy.read(_EXPORT_PART):
            yield part
