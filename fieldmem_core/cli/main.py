"""`fieldmem [--store DIR] [--config FILE] COMMAND`."""

import logging
import sys

import typer

from fieldmem_core import FieldMemError
from fieldmem_core.cli import importing, maintenance, memories, serving  # noqa: F401 - they add the commands
from fieldmem_core.cli.app import app
from fieldmem_core.cli.output import one_line


def main() -> None:
    logging.basicConfig(format="warning: %(message)s", level=logging.WARNING)
    # The hub's client logs each retry; our own error says in one line what they come to.
    logging.getLogger("huggingface_hub.utils._http").disabled = True
    try:
        sys.exit(app(prog_name="fieldmem", standalone_mode=False))
    except typer.Abort:
        sys.exit(1)
    except typer.TyperException as error:
        cause = one_line(error.format_message()).rstrip(".")
        misplaced = cause.startswith(("No such option: --store", "No such option: --config"))
        hint = "--store and --config go before the command." if misplaced else "See fieldmem --help."
        typer.echo(f"error: {cause}. {hint}", err=True)
        sys.exit(2)
    except FieldMemError as error:
        typer.echo(f"error: {one_line(str(error))}", err=True)
        sys.exit(1)
