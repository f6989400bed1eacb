"""One consolidation: distil, merge, reflect, keep the lessons in order, and let fade."""

from fieldmem_core.consolidation import distil, merge, reflect
from fieldmem_core.errors import ModelError
from fieldmem_core.lessons import propose, utility
from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.values import checks
from fieldmem_core.values.cases import Run
from fieldmem_core.values.records import Consolidation, Record

_MOST_REFLECTIONS = 10  # rounds in one call


def consolidate(
    space: SpaceHandle, when: checks.When | None, replay: distil.TrySkill | None, run: Run | None
) -> Consolidation:
    now = checks.to_datetime(space.clock(when).now)
    if run is not None:
        propose.checked_run(run)
    skills, errors = distil.distil(space, now, replay, run)
    merged, superseded = merge.merge(space, now)
    reflections: list[Record] = []
    adjustments = []
    try:
        for _ in range(_MOST_REFLECTIONS):
            written = reflect.reflect(space, now, run)
            if written is None:
                break
            reflections += written
        adjustments = utility.maintain(space, now)
    except ModelError as error:
        errors.append(str(error))
    archived = upkeep.evolve(space, now, may_use_jax=True)
    return Consolidation(merged, superseded, reflections, archived, errors, skills, adjustments)
