"""The file of weights. Large matrices are kept in eight bits, with a scale for each column."""

import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

FILE = "weights.npz"


@cache
def digest() -> str:
    return hashlib.sha256((files(__package__) / FILE).read_bytes()).hexdigest()[:16]


@cache
def arrays() -> dict[str, Any]:
    with (files(__package__) / FILE).open("rb") as file, np.load(file) as stored:
        return unpacked(dict(stored))


def unpacked(stored: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for name, values in stored.items():
        if values.dtype == np.int8:
            found[name] = values * stored[f"{name}_scale"]
        elif values.dtype == np.uint8:
            found[name] = values.tobytes().decode().split("\n")
        elif not name.endswith("_scale"):
            found[name] = values
    return found
