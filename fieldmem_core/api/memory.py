"""A store of spaces."""

import os
from collections.abc import Callable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any, Self

from fieldmem_core import config
from fieldmem_core.api.aio import in_thread
from fieldmem_core.api.space import Space
from fieldmem_core.errors import ConfigError
from fieldmem_core.maintenance import doctor as maintaining
from fieldmem_core.maintenance import spaces as housekeeping
from fieldmem_core.memories import coupling
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.values import checks
from fieldmem_core.values.records import Checkup, Stats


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
        return f"FieldMemory({self._engine.database.location!r})"

    @property
    def settings(self) -> config.Settings:
        return self._engine.settings

    @property
    def folder(self) -> Path:
        return self._engine.folder

    @property
    def closed(self) -> bool:
        return self._engine.database.closed

    def space(self, name: str, *, timezone: str | None = None, capacity: int | None = None) -> Space:
        """The space of that name. `timezone` and `capacity` are stored with it; 0 removes its capacity."""
        space = Space(self._engine, name)
        if timezone is not None:
            housekeeping.set_timezone(self._engine, name, timezone)
        if capacity is not None:
            housekeeping.set_capacity(self._engine, name, checks.whole(capacity, "capacity", 0))
        return space

    def couple(
        self, source: str, target: str, trust: float = 1.0, *, delay: timedelta | float | None = None
    ) -> None:
        """Let `target` recall what `source` holds, except what is private or archived. One way.

        With a `delay`, a memory flows over gradually: after that long, 63% of it has arrived.
        """
        coupling.couple(self._engine, source, target, trust, delay)

    def decouple(self, source: str, target: str) -> bool:
        """End a coupling, at once. False if there was none."""
        return coupling.decouple(self._engine, source, target)

    def evolve(self, now: checks.When | None = None) -> int:
        """Carry every space's standing field on to `now`. Returns how many memories were archived."""
        return housekeeping.evolve(self._engine, now)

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
        """Wait for queued candidates, embed what is pending, and write it to Chroma.

        `progress` is told the size of each batch.
        """
        self._engine.backlog.wait()
        self._engine.flush(progress)

    def compact(self, *, progress: Callable[[int], object] | None = None) -> None:
        """Rebuild Chroma and rewrite the database, so that neither keeps anything of what was deleted."""
        maintaining.compact(self._engine, progress)

    def doctor(self, *, progress: Callable[[int], object] | None = None) -> Checkup:
        """Check the store, repair what can be, and finish any indexing that is owed."""
        return maintaining.doctor(self._engine, progress)

    def backup(self, folder: str | os.PathLike[str]) -> None:
        """Copy the store, as it is at this moment, to a folder. Others may write meanwhile."""
        maintaining.backup(self._engine, checks.path(folder))

    def copy_to(self, database: str) -> None:
        """Copy the store, as it is at this moment, into a PostgreSQL database that holds none."""
        maintaining.copy_to(self._engine, checks.text(database, "database"))

    def close(self) -> None:
        """Flush what was written, and let go of the store."""
        self._engine.close()

    aflush = in_thread(flush)
    aclose = in_thread(close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
