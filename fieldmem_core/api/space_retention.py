"""What time and use do to memories."""

from collections.abc import Callable, Iterable

from fieldmem_core.api.aio import in_thread
from fieldmem_core.api.space_base import Base
from fieldmem_core.consolidation import run as consolidating
from fieldmem_core.context import build as reading
from fieldmem_core.memories import coupling
from fieldmem_core.memories import write as writing
from fieldmem_core.retention import upkeep
from fieldmem_core.values import checks
from fieldmem_core.values.cases import Run
from fieldmem_core.values.records import Activation, Consolidation, Episode, Record, Skill


class Lifetime(Base):
    def pin(self, id: str) -> None:
        """Keep a memory from fading and from expiring, and bring it back if it has."""
        writing.set_pinned(self._engine, self.name, id, True)

    def unpin(self, id: str) -> None:
        writing.set_pinned(self._engine, self.name, id, False)

    def reinforce(self, used: Iterable[Record | str], *, now: checks.When | None = None) -> int:
        """Count a use of these hits or ids. Returns how many of them this space holds."""
        return upkeep.reinforce(self._engine, self.name, used, now)

    def field(self, now: checks.When | None = None) -> dict[str, Activation]:
        """The standing field at `now`, by id. Stores nothing."""
        return upkeep.activations(self._engine, self.name, now)

    def consolidate(
        self,
        now: checks.When | None = None,
        *,
        replay: Callable[[Skill, Episode], bool | float] | None = None,
        run: Run | None = None,
    ) -> Consolidation:
        """Distil skills, merge duplicates, reflect, and let fade. Safe beside reads and writes.

        `replay` tries a skill on an episode's task, and says whether it worked. With `run`, as in
        `propose`, skills and reflections must pass admission on the stored cases.
        """
        return consolidating.consolidate(self._engine, self.name, now, replay, run)

    def sources(self, id: str) -> list[Record]:
        """A reflection's evidence, or the duplicates that were merged into a memory."""
        return reading.sources(self._engine, self.name, id)

    def couplings(self) -> dict[str, float]:
        """The spaces that flow into this one, each with its trust."""
        return coupling.sources(self._engine, self.name)

    def archive(self, id: str) -> None:
        """Hide a memory from all but a deep recall, until `restore`."""
        writing.set_archived(self._engine, self.name, id, True)

    def restore(self, id: str) -> None:
        writing.set_archived(self._engine, self.name, id, False)

    areinforce = in_thread(reinforce)
    aconsolidate = in_thread(consolidate)
