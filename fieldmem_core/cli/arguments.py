"""Reading the arguments that several commands share."""

import json
from typing import TYPE_CHECKING

import typer

from fieldmem_core import InputError
from fieldmem_core.cli.output import one_line

if TYPE_CHECKING:
    from fieldmem_core import FieldMemory


def warn_if_empty(memory: "FieldMemory", name: str) -> None:
    """Point out a space that holds nothing and is coupled to no other.

    A mistyped name would otherwise look like a space that knows nothing, or one that is now erased.
    """
    if name in memory.spaces(prefix=name) or memory.space(name).couplings():
        return
    warning = f"warning: The space {name!r} holds nothing. `fieldmem spaces` lists those that do."
    typer.echo(one_line(warning), err=True)


def parse_metadata(metadata: str | None) -> object:
    """The value of `--metadata`. That it is an object is left for the library to check."""
    if metadata is None:
        return None
    try:
        return json.loads(metadata)
    except (ValueError, RecursionError) as error:
        raise InputError(f"--metadata is not JSON: {error}.") from error
