"""Checking an adapter's options when it is built. A wrong one is a `ConfigError`, as a wrong setting is."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

from pydantic import ValidationError

from fieldmem_core.errors import ConfigError, InputError
from fieldmem_core.values import checks
from fieldmem_core.values.messages import Placement


@contextmanager
def checked_options() -> Iterator[None]:
    """Around the making of one of a framework's pydantic classes."""
    try:
        yield
    except ValidationError as error:
        faults = "; ".join(f"{where}: {what}" for where, what in checks.faults(error))
        raise ConfigError(f"{error.title} was given a wrong argument. {faults}.") from error


def positive(value: object, name: str) -> int:
    try:
        return checks.whole(value, name, 1)
    except InputError as error:
        raise ConfigError(*error.args) from None


def checked_placement(value: object) -> Placement:
    try:
        return checks.choice(value, "placement", get_args(Placement))  # type: ignore[no-any-return]
    except InputError as error:
        raise ConfigError(*error.args) from None
