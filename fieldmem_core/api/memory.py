"""A store of spaces."""

import os
from collections.abc import Callable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any, Self

from fieldmem_core import config
from fieldmem_core.api.aio import in_thread
from fieldmem_core.api.space import Space
from fieldmem_core.consolidation import automatic
from fieldmem_core.errors import ConfigError
from fieldmem_core.maintenance import backup, doctor, spaces
from fieldmem_core.memories import coupling
from fieldmem_core.runtime.open_store import OpenStore
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.values import checks
from fieldmem_core.values.records import Checkup, Stats


class FieldMemory:
    """An open store. Threads and processes may share one. It is a context manager, with `async with` too.

    Any call may raise `StoreError` if the store fails or is closed, and `InputError` for a wrong argument.
    """

    def __init__(self, store: str | os.PathLike[str] | None = None, **settings: Any) -> None:
        """Open the store in a folder, or make it.

        Args:
            store: The folder. By default `FIELDMEM_STORE`, or else ./memory.
            settings: Any field of `Settings`. These outrank `FIELDMEM_*` variables.

        Raises:
            ConfigError: A setting is wrong, or the store was embedded by another embedder.
            StoreError: The store cannot be opened, or is of a newer fieldmem.
        """
        if store is not None:
            settings["store"] = store
        self._store = OpenStore(config.resolve(settings))

    @classmethod
    def from_config(cls, source: str | os.PathLike[str] | Mapping[str, Any], **settings: Any) -> Self:
        """Open a store by its configuration.

        Args:
            source: A TOML or YAML file, or a mapping of settings. `FIELDMEM_*` variables outrank it.
            settings: These outrank both.

        Raises:
            ConfigError: The file cannot be read, or a setting is wrong.
        """
        if not isinstance(source, str | os.PathLike | Mapping):
            raise ConfigError(f"from_config takes a file or a mapping, not {type(source).__name__}.")
        values = source if isinstance(source, Mapping) else config.read_file(Path(source))
        return cls(**dict(config.resolve(settings, values)))

    def __repr__(self) -> str:
        return f"FieldMemory({self._store.database.location!r})"

    @property
    def settings(self) -> config.Settings:
        """The settings in force. They cannot be changed."""
        return self._store.settings

    @property
    def folder(self) -> Path:
        """The store's folder, as an absolute path."""
        return self._store.folder

    @property
    def closed(self) -> bool:
        """Whether `close` has been called."""
        return self._store.database.closed

    def space(self, name: str, *, timezone: str | None = None, capacity: int | None = None) -> Space:
        """The space of that name, which comes to exist with its first write.

        Args:
            name: Any text that is not empty, such as a user's id.
            timezone: A name such as "Europe/Paris", for its dates. It is stored with the space.
            capacity: The most memories that it keeps out of the archive, or 0 for no limit of its own. Stored
                too.
        """
        handle = self._handle(name, "The space's name")
        spaces.configure(handle, timezone, capacity)
        return Space(handle)

    def couple(
        self, source: str, target: str, trust: float = 1.0, *, delay: timedelta | float | None = None
    ) -> None:
        """Let one space recall what another holds, except what is private or archived. It is one way.

        Args:
            source: The space that is read.
            target: The space that reads.
            trust: Above 0 and at most 1. Less lowers the source's hits.
            delay: A memory flows over gradually: after this long, or so many seconds, 63% of it has arrived.
        """
        coupling.couple(checks.name(source, "source"), self._handle(target, "target"), trust, delay)

    def decouple(self, source: str, target: str) -> bool:
        """End the coupling from `source` to `target`, at once. False if there was none."""
        return coupling.decouple(checks.name(source, "source"), self._handle(target, "target"))

    def evolve(self, now: checks.When | None = None) -> int:
        """Carry every space's standing field on to `now`. Returns how many memories were archived."""
        return spaces.evolve_all(self._store, now)

    def spaces(self, prefix: str = "") -> list[str]:
        """The names of the spaces that hold anything and start with `prefix`, sorted."""
        if prefix != "":
            checks.name(prefix, "prefix")
        return spaces.names(self._store, prefix)

    def stats(self) -> Stats:
        """Counts for the whole store."""
        return spaces.stats(self._store)

    def warm_up(self) -> None:
        """Load the embedder and the reranker, downloading them if need be, so that no recall waits for that.

        Raises:
            ModelError: One cannot be loaded.
        """
        self._store.embedder.warm_up()
        if self._store.reranker:
            self._store.reranker.load()

    def flush(self, *, progress: Callable[[int], object] | None = None) -> None:
        """Finish what is queued: late turns, candidates, learning, vectors and Chroma. No write needs this.

        Args:
            progress: Is told the size of each batch.

        Raises:
            ModelError: The embedder failed. The memories are stored all the same.
        """
        self._store.late_writes.write_all()
        self._store.jobs.wait()
        automatic.all_that_is_due(self._store)
        self._store.flush(progress)

    def compact(self, *, progress: Callable[[int], object] | None = None) -> None:
        """Rebuild Chroma and rewrite the database, so that neither keeps anything of what was deleted.

        Args:
            progress: Is told the size of each batch.
        """
        doctor.compact(self._store, progress)

    def doctor(self, *, progress: Callable[[int], object] | None = None) -> Checkup:
        """Check the store, repair what can be, and finish any indexing that is owed.

        Args:
            progress: Is told the size of each batch.

        Raises:
            ModelError: The embedder failed.
        """
        return doctor.doctor(self._store, progress)

    def backup(self, folder: str | os.PathLike[str]) -> None:
        """Copy the store, as it is at this moment, to a `folder`. Others may write meanwhile.

        Raises:
            InputError: The folder already holds a store.
        """
        backup.to_folder(self._store, checks.path(folder))

    def copy_to(self, database: str) -> None:
        """Copy the store, as it is at this moment, into PostgreSQL.

        Args:
            database: A `postgresql://` URL.

        Raises:
            InputError: That database already holds memories.
            ConfigError: The URL is wrong.
            MissingExtraError: The `postgres` extra is not installed.
        """
        backup.to_database(self._store, checks.text(database, "database"))

    def close(self) -> None:
        """Flush what was written, and let go of the store. Closing again does nothing."""
        self._store.close()

    aflush = in_thread(flush)
    aclose = in_thread(close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _handle(self, name: str, what: str) -> SpaceHandle:
        return SpaceHandle(self._store, checks.name(name, what))
