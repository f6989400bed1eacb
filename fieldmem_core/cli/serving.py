"""Commands that keep running: the inspector and the MCP server."""

import tempfile
from typing import Annotated

import typer

from fieldmem_core.cli.app import SpaceName, app


@app.command()
def ui(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8765,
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
