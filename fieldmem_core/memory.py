"""A store of spaces."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

from fieldmem_core import checks, config
from fieldmem_core.errors import ConfigError
from fieldmem_core.index.engine import Engine
from fieldmem_core.records import Stats
from fieldmem_core.space import Space
from fieldmem_core.twins import twin
from fieldmem_core.workflows import housekeeping


class FieldMemory:
    """Opens the store in a folder, or makes it. Threads and processes may share one."""

    def __init__(self, store: str | os.PathLike[str] | None = None, **settings: Any) -> None:
        self._engine = Engine(config.resolve(settings if store is None else {**settings, "store": store}))

    @classmethod
    def from_config(cls, source: str | os.PathLike[str] | Mapping[str, Any], **settings: Any) -> Self:
        """Open by a TOML or YAML file, or a mapping. `FIELDMEM_*` overrides it, and `settings` both."""
        if not isinstance(source, str | os.PathLike | Mapping):
            raise ConfigError(f"from_config takes a file or a mapping, not {type(source).__name__}.")
        values = source if isinstance(source, Mapping) else config.read_file(Path(source))
        return cls(**dict(config.resolve(settings, values)))

    def __repr__(self) -> str:
        return f"FieldMemory({str(self.folder)!r})"

    @property
    def settings(self) -> config.Settings:
        return self._engine.settings

    @property
    def folder(self) -> Path:
        return self._engine.database.folder

    @property
    def closed(self) -> bool:
        return self._engine.database.closed

    def space(self, name: str, *, timezone: str | None = None) -> Space:
        """The space of that name. A `timezone`, such as "Europe/Paris", is stored with it."""
        space = Space(self._engine, name)
        if timezone is not None:
            housekeeping.set_timezone(self._engine, name, timezone)
        return space

    def spaces(self, prefix: str = "") -> list[str]:
        """The names of the spaces that hold anything, sorted."""
        return housekeeping.space_names(
            self._engine, prefix if prefix == "" else checks.name(prefix, "prefix")
        )

    def stats(self) -> Stats:
        return housekeeping.stats(self._engine)

    def warm_up(self) -> None:
        """Load the embedder now, downloading it if need be, so that the first recall does not wait."""
        self._engine.embedder.load()

    def flush(self, *, progress: Callable[[int], object] | None = None) -> None:
        """Embed what is pending and write it to Chroma. `progress` is told the size of each batch."""
        self._engine.flush(progress)

    def close(self) -> None:
        """Flush what was written, and let go of the store."""
        self._engine.close()

    aflush = twin(flush)
    aclose = twin(close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
