"""`fieldmem import`."""

from collections.abc import Iterator
from datetime import tzinfo
from pathlib import Path
from typing import Annotated, Literal

import typer

from fieldmem_core import ImportReport, InputError
from fieldmem_core.cli.app import AsJson, SpaceName, app, indexing
from fieldmem_core.cli.output import emit, one_line, progress_bar

_MOST_SPEAKERS = 12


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
    mapped: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="KEY=NAME", help="The file's name for a key, such as text=note."),
    ] = None,
    me: Annotated[str | None, typer.Option(metavar="NAME", help="The speaker who is the user.")] = None,
    account: Annotated[
        str | None, typer.Option(metavar="ID", help="Whose memories, of a file with several people's.")
    ] = None,
    split: Annotated[bool, typer.Option("--split", help="Give each account the space SPACE/ID.")] = False,
    forgotten: Annotated[
        bool, typer.Option("--forgotten", help="Bring back what was imported and then forgotten.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Report what it holds, and write nothing.")
    ] = False,
    couplings: Annotated[
        bool, typer.Option("--couplings", help="Restore an export's couplings too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Store a file or a folder of records, messages or notes. Run again, it stores nothing twice."""
    if malformed := [pair for pair in mapped or () if "=" not in pair]:
        raise InputError(f"--map takes KEY=NAME, such as text=note, and not {malformed[0]!r}.")
    with context.obj.open_to_try() if dry_run else context.obj.open(create=True) as memory:
        if not dry_run:
            memory.warm_up()  # a first download has a progress bar of its own, so it comes before ours
        with progress_bar("Importing") as show:
            report = memory.space(space).import_file(
                file,
                progress=show,
                format=format,
                encoding=encoding,
                date_order=date_order,
                keys=dict(pair.split("=", 1) for pair in mapped or ()),
                me=me,
                account=account,
                split=split,
                forgotten=forgotten,
                dry_run=dry_run,
                couplings=couplings,
            )
        if not dry_run:
            with indexing(memory) as advance:
                memory.flush(progress=advance)
        zone = memory.space(space).now().tzinfo
    emit(report, "\n".join(map(one_line, _lines(report, zone, dry_run))), as_json)


def _lines(report: ImportReport, zone: tzinfo | None, dry_run: bool) -> Iterator[str]:
    yield f"{'Would add' if dry_run else 'Added'} {report.added:,}; {report.skipped:,} were there already."
    if report.formats:
        yield f"Format: {', '.join(report.formats)}"
    if speakers := [f"{name} ({count:,})" for name, count in report.speakers.items()]:
        more = f" and {len(speakers) - _MOST_SPEAKERS:,} more" if len(speakers) > _MOST_SPEAKERS else ""
        yield f"Speakers: {', '.join(speakers[:_MOST_SPEAKERS])}{more}"
    if report.first and report.last:
        yield f"Dates: {report.first.astimezone(zone).date()} to {report.last.astimezone(zone).date()}"
    for why, count in report.left_out.items():
        yield f"Left out, {why}: {count:,}"
    for warning in report.warnings:
        yield f"Warning: {warning}"
