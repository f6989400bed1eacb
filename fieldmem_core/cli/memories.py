"""Commands on the memories of a space."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fieldmem_core import InputError, ModelError, NotFoundError
from fieldmem_core.cli.app import AsJson, Metadata, SpaceName, app
from fieldmem_core.cli.output import emit, hit_lines, one_line, progress_bar, verdict_lines

if TYPE_CHECKING:
    from fieldmem_core import FieldMemory


@app.command()
def demo() -> None:
    """See vector search miss what the field finds. Uses a temporary store."""
    from fieldmem_core.cli.demo import run

    run()


@app.command()
def add(
    context: typer.Context,
    text: str,
    space: SpaceName = "default",
    id: str | None = None,
    role: str | None = None,
    speaker: str | None = None,
    thread: str | None = None,
    at: Annotated[str | None, typer.Option(help="An ISO 8601 time.  [default: now]")] = None,
    metadata: Metadata = None,
    supersedes: Annotated[
        str | None, typer.Option(help="The id of the memory that this one replaces.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Store one memory, and print its id."""
    with context.obj.open(create=True) as memory:
        memory.warm_up()
        record = memory.space(space).add(
            text,
            id=id,
            role=role,
            speaker=speaker,
            thread=thread,
            at=at,
            metadata=_parse_metadata(metadata),
            supersedes=supersedes,
        )
    emit(record, one_line(record.id), as_json)


@app.command()
def export(
    context: typer.Context,
    space: SpaceName = "default",
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A file, in place of standard output.")
    ] = None,
) -> None:
    """Write a whole space as JSON Lines, which import restores."""
    with context.obj.open() as memory:
        if output is None or str(output) == "-":
            memory.space(space).export(typer.get_text_stream("stdout", encoding="utf-8"))
        else:
            memory.space(space).export(output)


@app.command()
def recall(
    context: typer.Context,
    query: str,
    space: SpaceName = "default",
    k: Annotated[int, typer.Option("-k", "--k", help="How many hits.")] = 10,
    ranking: Annotated[str | None, typer.Option(help="Another ranking than the configured one.")] = None,
    role: str | None = None,
    speaker: str | None = None,
    thread: str | None = None,
    layer: str | None = None,
    since: Annotated[str | None, typer.Option(help="From this ISO 8601 time on.")] = None,
    until: Annotated[str | None, typer.Option(help="Before this time.")] = None,
    as_of: Annotated[str | None, typer.Option(help="Only what had been said by this time.")] = None,
    metadata: Metadata = None,
    deep: Annotated[bool, typer.Option("--deep", help="Search the archive too.")] = False,
    now: Annotated[str | None, typer.Option(help="Ask as at this time.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find the memories that answer a question."""
    with context.obj.open() as memory:
        _warn_if_empty(memory, space)
        chosen = memory.space(space)
        hits = chosen.recall(
            query,
            k,
            now=now,
            ranking=ranking,
            metadata=_parse_metadata(metadata),
            deep=deep,
            role=role,
            speaker=speaker,
            thread=thread,
            layer=layer,
            since=since,
            until=until,
            as_of=as_of,
        )
        emit(hits, hit_lines(hits, chosen.timezone), as_json)


@app.command()
def consolidate(context: typer.Context, space: SpaceName = "default", as_json: AsJson = False) -> None:
    """Distil skills, merge duplicates, note what was replaced, reflect, and let fade."""
    with context.obj.open() as memory, progress_bar("Consolidating"):
        report = memory.space(space).consolidate()
    lines = [f"Merged {report.merged:,}, superseded {report.superseded:,}, archived {report.archived:,}."]
    lines += [one_line(f"Reflection: {reflection.text}") for reflection in report.reflections]
    lines += [one_line(f"Skill: {skill.text}") for skill in report.skills]
    emit(report, "\n".join(lines), as_json)
    if report.errors:
        raise ModelError(report.errors[0])


@app.command()
def ledger(
    context: typer.Context,
    space: SpaceName = "default",
    status: Annotated[str | None, typer.Option(help="pending, admitted, rejected or inconclusive.")] = None,
    limit: int = 50,
    as_json: AsJson = False,
) -> None:
    """List candidates for admission and their verdicts, newest first."""
    with context.obj.open() as memory:
        verdicts = memory.space(space).ledger(limit, status=status)
    emit(verdicts, verdict_lines(verdicts), as_json)


@app.command()
def stats(
    context: typer.Context,
    space: Annotated[str | None, typer.Option(help="Count this space alone.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what the store holds."""
    with context.obj.open() as memory:
        if space is None:
            values = vars(memory.stats())
        else:
            total = memory.space(space).count(deep=True)
            active = memory.space(space).count()
            values = {"space": space, "memories": active, "archived": total - active}
    lines = [one_line(f"{name.replace('_', ' ')}: {value}") for name, value in values.items()]
    emit(values, "\n".join(lines), as_json)


@app.command()
def spaces(context: typer.Context, prefix: str = "", as_json: AsJson = False) -> None:
    """List the spaces that hold anything."""
    with context.obj.open() as memory:
        names = memory.spaces(prefix)
    emit(names, "\n".join(map(one_line, names)) or "No spaces.", as_json)


@app.command()
def forget(
    context: typer.Context,
    id: str,
    space: SpaceName = "default",
    cascade: Annotated[bool, typer.Option("--cascade", help="Also the replies that it fed.")] = False,
    as_json: AsJson = False,
) -> None:
    """Delete one memory for good."""
    with context.obj.open() as memory:
        removed = memory.space(space).forget(id, cascade=cascade)
    if not removed:
        raise NotFoundError(f"There is no memory with the id {id!r} in the space {space!r}.")
    emit({"removed": removed}, f"Removed {removed:,}.", as_json)


@app.command()
def erase(
    context: typer.Context,
    space: Annotated[str, typer.Option(help="The space to erase. There is no default.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask, even in a terminal.")] = False,
    as_json: AsJson = False,
) -> None:
    """Delete a whole space for good."""
    with context.obj.open() as memory:
        if not yes and sys.stdin.isatty():
            count = memory.space(space).count(deep=True)
            typer.confirm(f"Erase all {count:,} memories of {space!r}?", abort=True, err=True)
        _warn_if_empty(memory, space)
        removed = memory.space(space).erase()
    emit({"removed": removed}, f"Removed {removed:,}.", as_json)


def _warn_if_empty(memory: "FieldMemory", name: str) -> None:
    """Point out a space that holds nothing and is coupled to no other.

    A mistyped name would otherwise look like a space that knows nothing, or one that is now erased.
    """
    if name in memory.spaces(prefix=name) or memory.space(name).couplings():
        return
    warning = f"warning: The space {name!r} holds nothing. `fieldmem spaces` lists those that do."
    typer.echo(one_line(warning), err=True)


def _parse_metadata(metadata: str | None) -> object:
    """The value of `--metadata`. That it is an object is left for the library to check."""
    if metadata is None:
        return None
    try:
        return json.loads(metadata)
    except (ValueError, RecursionError) as error:
        raise InputError(f"--metadata is not JSON: {error}.") from error
