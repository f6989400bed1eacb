"""Async twins of blocking methods, over the same body."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

Owner = TypeVar("Owner")
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def in_thread(
    method: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Coroutine[Any, Any, Result]]:
    @wraps(method)
    async def awaitable(self: Owner, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        # By name, so that a subclass's override is the one that runs.
        result: Result = await asyncio.to_thread(getattr(self, method.__name__), *args, **kwargs)
        return result

    return awaitable
