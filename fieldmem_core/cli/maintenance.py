"""Commands on the store as a whole."""

from pathlib import Path
from typing import Annotated

import typer

import fieldmem_core
from fieldmem_core import StoreError
from fieldmem_core.cli.app import AsJson, app, indexing
from fieldmem_core.cli.output import emit, one_line, progress_bar


@app.command()
def compact(context: typer.Context) -> None:
    """Rebuild Chroma and rewrite the database, so that neither keeps anything of what was deleted."""
    with context.obj.open() as memory, progress_bar("Compacting"):
        memory.compact()
    typer.echo("Compacted.")


@app.command()
def doctor(
    context: typer.Context,
    reembed: Annotated[
        bool, typer.Option("--reembed", help="Embed it anew, with the configured embedder.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Check the store and repair it. If interrupted, run it again."""
    overrides = {}
    if reembed:  # without the flag, the configured value stands
        overrides["reembed"] = True
    with context.obj.open(**overrides) as memory, indexing(memory) as advance:
        checkup = memory.doctor(progress=advance)
    findings = "\n".join(checkup.repaired + checkup.faults)
    emit(checkup, findings or "The store is sound.", as_json)
    if checkup.faults:
        raise StoreError("The database is damaged. Restore a backup.")


@app.command()
def backup(context: typer.Context, folder: Path) -> None:
    """Copy the store to a folder, while it is in use."""
    with context.obj.open() as memory, progress_bar("Copying"):
        memory.backup(folder)
    typer.echo(f"Backed up to {one_line(str(folder))}.")


@app.command()
def move(
    context: typer.Context,
    database: Annotated[str, typer.Option(envvar="MOVE_DATABASE", help="The PostgreSQL URL to move to.")],
    chroma: Annotated[str, typer.Option(envvar="MOVE_CHROMA", help="The Chroma server's URL.")],
) -> None:
    """Copy the store to PostgreSQL and a Chroma server. Stop its writers first. The folder stays."""
    with context.obj.open() as memory:
        settings = {**dict(memory.settings), "database": database, "chroma": chroma, "create": True}
        fieldmem_core.FieldMemory(**settings).close()  # a wrong URL fails before the long part
        with progress_bar("Copying"):
            memory.copy_to(database)
    with fieldmem_core.FieldMemory(**settings) as moved, indexing(moved) as advance:
        typer.echo(f"Moved {moved.stats().memories:,} memories. Set database and chroma to use them.")
        moved.flush(progress=advance)
