"""`fieldmem import`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from fieldmem_core.cli.app import AsJson, SpaceName, app, indexing
from fieldmem_core.cli.output import emit, progress_bar


@app.command("import")
def import_(
    context: typer.Context,
    file: Path,
    space: SpaceName = "default",
    format: Annotated[
        Literal["jsonl", "json", "csv", "text", "markdown", "zip"] | None,
        typer.Option(help="The file's format, if its name does not tell."),
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1252.  [default: UTF-8]")] = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, typer.Option(help="How to read a date such as 03/04/2025.")
    ] = None,
    couplings: Annotated[
        bool, typer.Option("--couplings", help="Restore an export's couplings too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Store a file of records, messages or notes, or a chat export. Run again, it stores nothing twice."""
    with context.obj.open(create=True) as memory:
        memory.warm_up()  # a first download has a progress bar of its own, so it comes before ours
        with progress_bar("Importing") as show:
            report = memory.space(space).import_file(
                file,
                progress=show,
                format=format,
                encoding=encoding,
                date_order=date_order,
                couplings=couplings,
            )
        with indexing(memory) as advance:
            memory.flush(progress=advance)
    emit(report, f"Added {report.added:,}; {report.skipped:,} were there already.", as_json)
