"""Calling the user's own functions."""

import inspect
from collections.abc import Callable
from typing import Any

from fieldmem_core.errors import InputError


def call(function: Callable[..., Any], name: str, *arguments: object) -> Any:
    """What it raises, such as a rate limit, is the `__cause__` of an error with a code of its own."""
    try:
        result = function(*arguments)
    except Exception as error:
        raise InputError(
            f"{name} raised {type(error).__name__}: {error}.",
            code="callback_failed",
            outcome="Nothing was changed.",
        ) from error
    if inspect.iscoroutine(result):
        result.close()
        raise InputError(f"{name} must be a plain function, not an async one. It runs in a thread.")
    return result
