"""`fieldmem [--store DIR] [--config FILE] COMMAND`."""

import gc
import io
import logging
import sys

import typer

from fieldmem_core import FieldMemError
from fieldmem_core.cli import (  # noqa: F401 - commands
    forgetting,
    importing,
    maintenance,
    memories,
    profile,
    serving,
    tokens,
)
from fieldmem_core.cli.app import app
from fieldmem_core.cli.output import one_line

_EXIT_FAILED = 1
_EXIT_BAD_USAGE = 2
_COLLECT_EVERY = 100_000  # new objects; at the usual 700, the imports alone set off many collections


def main() -> None:
    """Run the command in `sys.argv`, and exit. An expected error is printed as one line, not a traceback."""
    gc.set_threshold(_COLLECT_EVERY)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe in cp1252, say, cannot take an emoji
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="warning: %(message)s", level=logging.WARNING)
    # Hugging Face's client logs each retry of a download; our own error says in one line what they come to.
    logging.getLogger("huggingface_hub.utils._http").disabled = True
    try:
        sys.exit(app(prog_name="fieldmem", standalone_mode=False))
    except typer.Abort:
        sys.exit(_EXIT_FAILED)
    except typer.TyperException as error:
        cause = one_line(error.format_message()).rstrip(".")
        typer.echo(f"error: {cause}. {_usage_hint(cause)}", err=True)
        sys.exit(_EXIT_BAD_USAGE)
    except FieldMemError as error:
        typer.echo(f"error: {one_line(str(error))}", err=True)
        sys.exit(_EXIT_FAILED)


def _usage_hint(cause: str) -> str:
    if cause.startswith(("No such option: --store", "No such option: --config")):
        return "--store and --config go before the command."
    return "See fieldmem --help."
