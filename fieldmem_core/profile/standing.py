"""The standing field at a space's statements, which orders the profile.

A statement is injected with the chance that it lasts, times how often requests need its attribute. From then
on it follows the field's equation, dφ/dt = −λ·φ / (1 + α·I), with its kind as the mask I. Each time that it
is said again, or that its message is used, it is injected again.
"""

import numpy as np

from fieldmem_core.config import Settings
from fieldmem_core.models.statements.reader import KINDS, reader
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.retention.standing_field import dynamics
from fieldmem_core.values.arrays import Floats, Ints
from fieldmem_core.values.checks import DAY
from fieldmem_core.values.statements import REPEATED

# With the default half-life of 14 days, an identity halves in about two years, and a plan in six weeks.
_MASKS = {
    "instruction": 50,
    "health": 50,
    "identity": 25,
    "person": 20,
    "preference": 10,
    "plan": 1,
    "fact": 3,
}
_MASK_BY_CODE = np.array([_MASKS[kind] for kind in KINDS])
_MOST_USE = 1  # a statement that is shown gets used, so uses alone must not hold it in the profile


def amplitudes(current: Current, positions: Ints, now: int, settings: Settings) -> Floats:
    statements = current.statements
    index = current.index
    slots = current.slots[positions]
    rates = dynamics(settings)
    decay = rates.decay / DAY / (1 + rates.shielding * _MASK_BY_CODE[statements["kind"][positions]])
    said = np.exp(-decay * np.maximum(now - index["at"][slots], 0))
    used = np.minimum(index["use"][slots], _MOST_USE) * np.exp(
        -decay * np.maximum(now - index["used_at"][slots], 0)
    )
    edges = current.edges
    repetitions = np.bincount(edges.new[edges.repeats >= REPEATED], minlength=len(statements))[positions]
    injected = statements["lasting"][positions] ** 2 * reader().demand[statements["attribute"][positions]]
    field: Floats = injected * (said * (1 + np.log1p(repetitions)) + used)
    return field
