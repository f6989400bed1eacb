"""Reporting a wrong argument to a pydantic class as one of our errors."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from fieldmem_core import ConfigError


@contextmanager
def checked_options() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        faults = (f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise ConfigError(f"{error.title} was given a wrong argument. {'; '.join(faults)}.") from error
