"""Commands that keep running: the HTTP service, the inspector and the MCP server."""

import re
import tempfile
from typing import Annotated

import typer

from fieldmem_core.cli.app import SpaceName, app

Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")]

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[a-z0-9_.:\[\]-]+")
_USUAL_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")


@app.command()
def serve(
    context: typer.Context,
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 is every one.")] = "127.0.0.1",
    port: Port = 8766,
    workers: Annotated[int, typer.Option(min=1, max=256, help="How many processes serve.")] = 1,
    origin: Annotated[
        list[str] | None,
        typer.Option(help="Let in web pages from here, such as https://app.example. May be repeated."),
    ] = None,
    rate: Annotated[int, typer.Option(min=1, help="Requests a second, for each token in each worker.")] = 100,
) -> None:
    """Serve the memory over HTTP and MCP, to clients with a token."""
    from fieldmem_core.api.serving import tokens_of
    from fieldmem_core.server.listening import address_of, listen
    from fieldmem_core.server.service.workers import run

    origins = [_as_browsers_send(each) for each in origin or ()]
    with listen(host, port) as listening:
        # Opened before any worker starts, so that a wrong setting is one error and a migration runs once.
        with context.obj.open(create=True) as memory:
            has_tokens = bool(tokens_of(memory).listing())
        typer.echo(f"Serving at {address_of(listening)}")
        if not has_tokens:
            typer.echo("Nobody can get in yet. Make a token: fieldmem token create --space NAME", err=True)
        run(context.obj.open, listening, workers=workers, origins=origins, rate=rate)


def _as_browsers_send(origin: str) -> str:
    plain = _USUAL_PORT.sub(r"\1\2", origin.strip().lower().removesuffix("/"))
    if not _ORIGIN.fullmatch(plain):
        raise typer.BadParameter(
            f"{origin!r} is not a scheme and a host, such as https://app.example", param_hint="--origin"
        )
    return plain


@app.command()
def ui(
    context: typer.Context,
    port: Port = 8765,
    space: Annotated[str | None, typer.Option(help="The space to open first.")] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Show a made-up user, in a temporary store.")] = False,
) -> None:
    """See and correct what is remembered, in a local web page."""
    from fieldmem_core.server.inspector import serve

    if not demo:
        with context.obj.open() as memory:
            serve(memory, port, space)
        return

    from fieldmem_core import FieldMemory
    from fieldmem_core.cli import sample

    # The servers that the environment may name hold a real store, which the sample must stay out of.
    with tempfile.TemporaryDirectory() as folder, FieldMemory(folder, database=None, chroma=None) as memory:
        sample.fill(memory)
        serve(memory, port, sample.SPACE)


@app.command()
def mcp(
    context: typer.Context,
    space: SpaceName = "default",
    shared: Annotated[
        list[str] | None, typer.Option(help="A further space to search. May be repeated.")
    ] = None,
    allow_delete: Annotated[bool, typer.Option("--allow-delete", help="The model forgets for good.")] = False,
) -> None:
    """Serve the agent tools for one space over standard input and output."""
    from fieldmem_core.server.mcp import serve

    with context.obj.open(create=True) as memory:
        serve(memory, space, shared or (), allow_delete)
