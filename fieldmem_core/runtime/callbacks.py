"""Calling the user's own functions."""

import inspect
from collections.abc import Callable
from typing import Any

from fieldmem_core.errors import InputError


def call(function: Callable[..., Any], name: str, *arguments: object) -> Any:
    try:
        result = function(*arguments)
    except Exception as error:
        raise InputError(f"{name} raised {type(error).__name__}: {error}. Nothing was changed.") from error
    if inspect.iscoroutine(result):
        result.close()
        raise InputError(f"{name} must be a plain function, not an async one. It runs in a thread.")
    return result
