"""What the commands share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import fieldmem_core
from fieldmem_core.cli.output import progress_bar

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


@contextmanager
def indexing(memory: "FieldMemory") -> Iterator[Callable[[int], None]]:
    before, done = memory.stats(), 0
    with progress_bar("Indexing") as show:

        def advance(count: int) -> None:
            nonlocal done
            done += count
            show(done, 2 * before.unembedded + before.owed_to_chroma)

        yield advance
