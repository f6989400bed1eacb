"""`fieldmem [--store DIR] [--config FILE] COMMAND`."""

import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import fieldmem_core
from fieldmem_core import FieldMemError, InputError, ModelError, NotFoundError, StoreError
from fieldmem_core.cli.output import emit, hit_lines, one_line, progress_bar, verdict_lines

if TYPE_CHECKING:
    from fieldmem_core import FieldMemory

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

SpaceName = Annotated[str, typer.Option("--space", help="Whose memories.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Metadata = Annotated[str | None, typer.Option(help="A JSON object.")]


@dataclass
class _Where:
    store: Path | None
    config: Path | None

    def open(self, *, create: bool = False, **more: Any) -> "FieldMemory":
        settings = {"create": create, **more} | ({"store": self.store} if self.store else {})
        return fieldmem_core.FieldMemory.from_config(self.config or {}, **settings)


@app.callback()
def _options(
    context: typer.Context,
    store: Annotated[Path | None, typer.Option(help="The store's folder.  [default: ./memory]")] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML or YAML file of settings.")] = None,
) -> None:
    """Long-term memory for agents."""
    context.obj = _Where(store, config)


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
            metadata=_parsed(metadata),
            supersedes=supersedes,
        )
    emit(record, one_line(record.id), as_json)


@app.command("import")
def import_(
    context: typer.Context, file: Path, space: SpaceName = "default", as_json: AsJson = False
) -> None:
    """Store the memories of a JSON Lines file. Run again, it stores nothing twice."""
    with context.obj.open(create=True) as memory:
        memory.warm_up()
        with progress_bar("Importing") as show:
            report = memory.space(space).import_file(file, progress=show)
        with _indexing(memory) as advance:
            memory.flush(progress=advance)
    emit(report, f"Added {report.added:,}; {report.skipped:,} were there already.", as_json)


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
    filters = {
        "role": role,
        "speaker": speaker,
        "thread": thread,
        "layer": layer,
        "since": since,
        "until": until,
        "as_of": as_of,
    }
    with context.obj.open() as memory:
        chosen = memory.space(space)
        hits = chosen.recall(
            query, k, now=now, ranking=ranking, metadata=_parsed(metadata), deep=deep, **filters
        )
        emit(hits, hit_lines(hits, chosen.timezone), as_json)


@app.command()
def consolidate(context: typer.Context, space: SpaceName = "default", as_json: AsJson = False) -> None:
    """Distil skills, merge duplicates, note what was replaced, reflect, and let fade."""
    with context.obj.open() as memory, progress_bar("Consolidating"):
        done = memory.space(space).consolidate()
    counts = f"Merged {done.merged:,}, superseded {done.superseded:,}, archived {done.archived:,}."
    made = [f"Reflection: {each.text}" for each in done.reflections] + [
        f"Skill: {s.text}" for s in done.skills
    ]
    emit(done, "\n".join((counts, *map(one_line, made))), as_json)
    if done.errors:
        raise ModelError(done.errors[0])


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
            total, alive = memory.space(space).count(deep=True), memory.space(space).count()
            values = {"space": space, "memories": alive, "archived": total - alive}
    emit(values, "\n".join(one_line(f"{k.replace('_', ' ')}: {v}") for k, v in values.items()), as_json)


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
        removed = memory.space(space).erase()
    emit({"removed": removed}, f"Removed {removed:,}.", as_json)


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
    with context.obj.open(**({"reembed": True} if reembed else {})) as memory, _indexing(memory) as advance:
        found = memory.doctor(progress=advance)
    emit(found, "\n".join(found.repaired + found.faults) or "The store is sound.", as_json)
    if found.faults:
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
    with fieldmem_core.FieldMemory(**settings) as moved, _indexing(moved) as advance:
        typer.echo(f"Moved {moved.stats().memories:,} memories. Set database and chroma to use them.")
        moved.flush(progress=advance)


@contextmanager
def _indexing(memory: "FieldMemory") -> Iterator[Callable[[int], None]]:
    before, done = memory.stats(), 0
    with progress_bar("Indexing") as show:

        def advance(count: int) -> None:
            nonlocal done
            done += count
            show(done, 2 * before.unembedded + before.owed_to_chroma)

        yield advance


def _parsed(metadata: str | None) -> Any:
    try:
        return None if metadata is None else json.loads(metadata)
    except (ValueError, RecursionError) as error:
        raise InputError(f"--metadata is not JSON: {error}.") from error


def main() -> None:
    logging.basicConfig(format="warning: %(message)s", level=logging.WARNING)
    # The hub's client logs each retry; our own error says in one line what they come to.
    logging.getLogger("huggingface_hub.utils._http").disabled = True
    try:
        sys.exit(app(prog_name="fieldmem", standalone_mode=False))
    except typer.Abort:
        sys.exit(1)
    except typer.TyperException as error:
        typer.echo(f"error: {one_line(error.format_message())} See fieldmem --help.", err=True)
        sys.exit(2)
    except FieldMemError as error:
        typer.echo(f"error: {one_line(str(error))}", err=True)
        sys.exit(1)
