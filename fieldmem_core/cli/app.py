"""The Typer application, and what its commands share."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
class _GlobalOptions:
    """The options that stand before the command. Each command finds them as `context.obj`."""

    store: Path | None
    config: Path | None

    def open(self, *, create: bool = False, **overrides: object) -> "FieldMemory":
        """Open the store, with `overrides` in place of the configured settings.

        Only commands that write pass `create`, so that a mistyped folder is an error and not an empty store.
        """
        settings = {"create": create, **overrides}
        if self.store:
            settings["store"] = self.store
        return fieldmem_core.FieldMemory.from_config(self.config or {}, **settings)

    @contextmanager
    def open_to_try(self) -> Iterator["FieldMemory"]:
        """For a dry run: the store or, if there is none yet, an empty one that is thrown away."""
        with ExitStack() as held:
            try:
                memory = self.open()
            except fieldmem_core.StoreError as error:
                if error.code != "no_store":
                    raise
                scratch = _GlobalOptions(Path(held.enter_context(tempfile.TemporaryDirectory())), self.config)
                memory = scratch.open(create=True, database=None, chroma=None)
            yield held.enter_context(memory)


@app.callback()
def _options(
    context: typer.Context,
    store: Annotated[Path | None, typer.Option(help="The store's folder.  [default: ./memory]")] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML or YAML file of settings.")] = None,
) -> None:
    """Long-term memory for agents."""
    context.obj = _GlobalOptions(store, config)


@contextmanager
def indexing(memory: "FieldMemory") -> Iterator[Callable[[int], None]]:
    """A progress bar for the indexing that the store owes. It yields a `progress` for `flush` or `doctor`."""
    stats = memory.stats()
    # A memory without a vector is reported twice: when it is embedded, and when it is written to Chroma.
    total = 2 * stats.unembedded + stats.owed_to_chroma
    done = 0
    with progress_bar("Indexing") as show:

        def advance(count: int) -> None:
            nonlocal done
            done += count
            show(done, total)

        yield advance
