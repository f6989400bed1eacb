"""The fitted weights, which `python -m benchmarks.fit` writes to weights.json."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from fieldmem_core.values.arrays import Floats


@cache
def weights(group: str, names: Sequence[str]) -> Floats:
    fitted = json.loads((files(__package__) / "weights.json").read_bytes())[group]
    return np.array([fitted[name] for name in names])
