"""`fieldmem forget` and `fieldmem erase`."""

import sys
from typing import Annotated

import typer

from fieldmem_core import NotFoundError
from fieldmem_core.cli.app import AsJson, Metadata, SpaceName, app
from fieldmem_core.cli.arguments import parse_metadata, warn_if_empty
from fieldmem_core.cli.output import emit, erasure_lines

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask, even in a terminal.")]


@app.command()
def forget(
    context: typer.Context,
    id: Annotated[list[str] | None, typer.Argument(help="One or more.")] = None,
    space: SpaceName = "default",
    role: str | None = None,
    speaker: str | None = None,
    thread: str | None = None,
    layer: str | None = None,
    since: Annotated[str | None, typer.Option(help="From this ISO 8601 time on.")] = None,
    until: Annotated[str | None, typer.Option(help="Before this time.")] = None,
    metadata: Metadata = None,
    cascade: Annotated[bool, typer.Option("--cascade", help="Also the replies that used them.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would go, and change nothing.")
    ] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Delete memories for good, by their ids or by filters."""
    given = {
        "role": role,
        "speaker": speaker,
        "thread": thread,
        "layer": layer,
        "since": since,
        "until": until,
    }
    filters: dict[str, object] = {name: value for name, value in given.items() if value is not None}
    if metadata is not None:
        filters["metadata"] = parse_metadata(metadata)
    with context.obj.open() as memory:
        chosen = memory.space(space)
        erasures = chosen.forget(id or None, cascade=cascade, dry_run=True, **filters)
        if erasures and filters and not (dry_run or yes) and sys.stdin.isatty():
            typer.echo(erasure_lines(erasures, space), err=True)
            typer.confirm("Go on?", abort=True, err=True)
        # Even with nothing to delete, this clears the bytes that an earlier call had to leave.
        removed = 0 if dry_run else chosen.forget(id or None, cascade=cascade, **filters)
    if not erasures:
        which = "that passes these filters" if filters else f"with the id {' or '.join(map(repr, id or ()))}"
        raise NotFoundError(f"There is no memory {which} in the space {space!r}.")
    if dry_run:
        emit(erasures, f"{erasure_lines(erasures, space)}\nNothing was changed.", as_json)
    else:
        emit({"removed": removed}, f"Removed {removed:,}.", as_json)


@app.command()
def erase(
    context: typer.Context,
    space: Annotated[str, typer.Option(help="The space to erase. There is no default.")],
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Delete a whole space for good."""
    with context.obj.open() as memory:
        if not yes and sys.stdin.isatty():
            count = memory.space(space).count(deep=True)
            typer.confirm(f"Erase all {count:,} memories of {space!r}?", abort=True, err=True)
        warn_if_empty(memory, space)
        removed = memory.space(space).erase()
    emit({"removed": removed}, f"Removed {removed:,}.", as_json)
