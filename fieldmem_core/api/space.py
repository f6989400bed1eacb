"""One user's or one agent's memories."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import timedelta
from typing import Any, TextIO, Unpack

from fieldmem_core.api.aio import in_thread
from fieldmem_core.api.field_map import FieldMap
from fieldmem_core.api.space_feedback import Learning
from fieldmem_core.api.space_lessons import Admission
from fieldmem_core.api.space_retention import Lifetime
from fieldmem_core.api.thread import Thread
from fieldmem_core.context import build as reading
from fieldmem_core.errors import InputError
from fieldmem_core.exchange import export as exporting
from fieldmem_core.exchange import import_file as importing
from fieldmem_core.exchange import restore as restoring
from fieldmem_core.exchange.export_reader import is_export
from fieldmem_core.inspection import map as mapping
from fieldmem_core.memories import erase as forgetting
from fieldmem_core.memories import write as writing
from fieldmem_core.profile import blocks as core_blocks
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Filters
from fieldmem_core.values.records import (
    Hit,
    ImportReport,
    Layer,
    Link,
    MemoryContext,
    Ranking,
    Record,
    Revision,
)


class Space(Learning, Admission, Lifetime):
    """Get one from `FieldMemory.space`. It is cheap, and safe to share between threads."""

    def add(
        self,
        text: str,
        *,
        id: str | None = None,
        role: str | None = None,
        speaker: str | None = None,
        thread: str | None = None,
        at: checks.When | None = None,
        metadata: Mapping[str, Any] | None = None,
        layer: Layer = "semantic",
        ttl: timedelta | float | None = None,
        verified: bool = True,
        importance: float | None = None,
        private: bool = False,
        supersedes: str | Collection[str] | None = None,
    ) -> Record:
        """Store a memory, durably. The same id with the same text again changes nothing."""
        item = {"text": text, "id": id, "role": role, "speaker": speaker, "thread": thread, "at": at}
        more = {"metadata": metadata, "layer": layer, "ttl": ttl, "verified": verified}
        fate = {"importance": importance, "private": private, "supersedes": supersedes}
        return writing.add(self._engine, self.name, item | more | fate)

    def add_many(self, items: Iterable[Mapping[str, Any]]) -> list[Record]:
        """Store all of the items, or none. Each has the arguments of `add` as its keys."""
        return writing.add_many(self._engine, self.name, items)

    def import_file(
        self,
        path: str | os.PathLike[str],
        *,
        progress: Callable[[int, int], object] | None = None,
        **options: Unpack[importing.Options],
    ) -> ImportReport:
        """Store the memories of a file. `progress` is told how many are done, and of how many."""
        if is_export(file := checks.path(path)):
            if given := [name for name, value in options.items() if value is not None]:
                raise InputError(f"{file} is an export of fieldmem, which takes no {given[0]}.")
            return restoring.restore(self._engine, self.name, file, progress)
        return importing.import_file(self._engine, self.name, checks.path(path), progress, options)

    def export(self, to: str | os.PathLike[str] | TextIO) -> int:
        """Write the whole space as JSON Lines, which `import_file` restores. Returns how many memories."""
        if isinstance(to, str | os.PathLike) or not hasattr(to, "write"):
            return exporting.to_file(self._engine, self.name, checks.path(to))
        return exporting.to_stream(self._engine, self.name, to)

    def get(self, id: str) -> Record | None:
        return reading.get(self._engine, self.name, id)

    def update(
        self,
        id: str,
        text: str | None = None,
        *,
        metadata: Mapping[str, Any] | None = None,
        ttl: timedelta | float | None = None,
        verified: bool | None = None,
    ) -> Record:
        """Replace the text or the metadata; `history` keeps what they were. A new `ttl` runs from now."""
        return writing.update(self._engine, self.name, id, text, metadata, ttl, verified)

    def replace(
        self,
        id: str,
        text: str,
        *,
        metadata: Mapping[str, Any] | None = None,
        ttl: timedelta | float | None = None,
    ) -> Record:
        """Store a new memory under this id, in one step. Whatever had the id goes, with its history."""
        return forgetting.replace(
            self._engine, self.name, {"id": id, "text": text, "metadata": metadata, "ttl": ttl}
        )

    def history(self, id: str) -> list[Revision]:
        """Every version of a memory and of those that it superseded, the current one last."""
        return reading.history(self._engine, self.name, id)

    def count(self, *, deep: bool = False) -> int:
        """How many memories there are; with `deep`, archived and expired ones too."""
        return reading.count(self._engine, self.name, deep)

    def records(self, limit: int | None = 50, *, offset: int = 0, **filters: Unpack[Filters]) -> list[Record]:
        """Memories, newest first."""
        return reading.listing(
            self._engine, self.name, checks.limit(limit), checks.whole(offset, "offset", 0), filters
        )

    def recall(
        self,
        query: str,
        k: int = 10,
        *,
        now: checks.When | None = None,
        ranking: Ranking | None = None,
        shared: Collection[str] = (),
        **filters: Unpack[Filters],
    ) -> list[Hit]:
        """The `k` memories that answer the question best, from this space and the `shared` ones."""
        return reading.recall(
            self._engine, self._with(shared), self._request(query, k, now, ranking, filters)
        )

    def context(
        self,
        query: str,
        max_tokens: int | None = None,
        *,
        k: int = checks.MAX_K,
        now: checks.When | None = None,
        ranking: Ranking | None = None,
        shared: Collection[str] = (),
        **filters: Unpack[Filters],
    ) -> MemoryContext:
        """Facts, like episodes and a skill for the question, as a marked block for a prompt."""
        request, budget = self._request(query, k, now, ranking, filters), self._budget(max_tokens)
        return reading.context(self._engine, self._with(shared), request, budget)

    def thread(self, name: str = "default") -> Thread:
        return Thread(self._engine, self.name, name)

    def blocks(self) -> dict[str, str]:
        """The core blocks, which `Thread.prepare` puts into every prompt."""
        return core_blocks.read(self._engine, self.name)

    def set_block(self, name: str, text: str) -> None:
        """Write a core block. Empty text removes it."""
        core_blocks.write(self._engine, self.name, name, text)

    def edit_block(self, name: str, new: str, *, old: str | None = None) -> None:
        """Replace `old` by `new` in a core block, or without `old` add a line."""
        core_blocks.edit(self._engine, self.name, name, new, old)

    def links(self, id: str) -> list[Link]:
        """The memories that this one is joined to, and how."""
        return mapping.links(self._engine, self.name, id)

    def map(
        self, query: str | None = None, *, now: checks.When | None = None, ranking: Ranking | None = None
    ) -> FieldMap:
        """The space laid out by meaning, with its standing field at `now` and what `query` lights."""
        request = None if query is None else self._request(query, 10, now, ranking, {})
        return FieldMap(mapping.points(self._engine, self.name, request, now))

    def forget(self, id: str, *, cascade: bool = False) -> int:
        """Delete a memory for good; with `cascade`, the replies that it fed too. Returns how many went."""
        return forgetting.forget(self._engine, self.name, id, cascade)

    def erase(self) -> int:
        """Delete the whole space for good. Returns how many memories it had."""
        return forgetting.erase(self._engine, self.name)

    aadd = in_thread(add)
    aadd_many = in_thread(add_many)
    aget = in_thread(get)
    aupdate = in_thread(update)
    arecall = in_thread(recall)
    acontext = in_thread(context)
    aforget = in_thread(forget)
    aerase = in_thread(erase)
