"""Commands on the memories of a space."""

from pathlib import Path
from typing import Annotated

import typer

from fieldmem_core import ModelError
from fieldmem_core.cli.app import AsJson, Metadata, SpaceName, app
from fieldmem_core.cli.arguments import parse_metadata, warn_if_empty
from fieldmem_core.cli.output import emit, hit_lines, one_line, progress_bar, verdict_lines


@app.command()
def demo() -> None:
    """See what a model is shown of a user, and what vector search misses. Uses a temporary store."""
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
            metadata=parse_metadata(metadata),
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
        warn_if_empty(memory, space)
        chosen = memory.space(space)
        hits = chosen.recall(
            query,
            k,
            now=now,
            ranking=ranking,
            metadata=parse_metadata(metadata),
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
