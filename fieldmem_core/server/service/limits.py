"""How much one request may hold, and how much one token may ask for."""

import asyncio
import json
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import Any, NoReturn

from fastapi import Request

from fieldmem_core import InputError
from fieldmem_core.server.service.errors import Refused
from fieldmem_core.values import checks

MAX_BODY = 16 * 2**20  # bytes, which hold the longest text in any script
BODY_SECONDS = 60
BURST_SECONDS = 10  # a token that has been idle may spend this many seconds' requests at once
AT_ONCE = 16  # requests of one token, fewer than a worker's threads, so that other tokens are still served
MOST_WAITING = 1000


class Allowance:
    """One token's share of one worker. It is used on the event loop alone, so it needs no lock."""

    def __init__(self, rate: float) -> None:
        self._rate = rate
        self._most = max(rate * BURST_SECONDS, 1)
        self._left = self._most
        self._counted = time.monotonic()
        self._places = asyncio.Semaphore(AT_ONCE)
        self._under_way = 0

    @asynccontextmanager
    async def one_request(self) -> AsyncIterator[None]:
        self._spend()
        self._under_way += 1
        try:
            async with self._places:
                yield
        finally:
            self._under_way -= 1

    def _spend(self) -> None:
        now = time.monotonic()
        self._left = min(self._left + (now - self._counted) * self._rate, self._most)
        self._counted = now
        if self._left < 1:
            raise _too_many(f"{self._rate:g} requests a second", (1 - self._left) / self._rate)
        if self._under_way >= MOST_WAITING:
            raise _too_many(f"{MOST_WAITING:,} requests at once", 1)
        self._left -= 1


async def read_body(request: Request) -> bytes:
    """A body that is too large is refused by its stated length, or else as soon as it has grown past that."""
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for part in request.stream():
                body += part
                _check_size(len(body))
    except TimeoutError:
        message = f"The body did not arrive within {BODY_SECONDS} seconds."
        raise Refused(HTTPStatus.REQUEST_TIMEOUT, "timeout", message) from None
    return bytes(body)


def parse(text: str | bytes, what: str) -> Any:
    """JSON that is safe to recurse into."""
    try:
        value = json.loads(text, parse_constant=_not_a_number)
        checks.shape(value, what)
    except RecursionError:
        raise _unfit("too_large", f"{what} is nested more than {checks.MAX_NESTING} deep.") from None
    except InputError as error:
        raise _unfit(error.code, str(error)) from None
    except ValueError as error:
        raise _unfit(InputError.code, f"{what} is not JSON: {error}.") from None
    return value


def _not_a_number(word: str) -> NoReturn:
    raise ValueError(f"{word} is no number")


def _check_size(size: int) -> None:
    if size > MAX_BODY:
        message = f"The body has more than {MAX_BODY:,} bytes, which is the limit."
        raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_large", message)


def _unfit(code: str, message: str) -> Refused:
    return Refused(HTTPStatus.UNPROCESSABLE_ENTITY, code, message)


def _too_many(limit: str, seconds: float) -> Refused:
    headers = {"Retry-After": str(math.ceil(seconds))}
    return Refused(HTTPStatus.TOO_MANY_REQUESTS, "rate_limited", f"A token may make {limit}.", headers)
