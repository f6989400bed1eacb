"""Linear models over named features. The programs in `training/` fit their weights into weights.json."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, Generic, TypeVar

import numpy as np

from fieldmem_core.values.arrays import Floats
from fieldmem_core.values.lazy import cached_property

Subject = TypeVar("Subject")


@cache
def weights(group: str, names: Sequence[str]) -> Floats:
    fitted = json.loads((files(__package__) / "weights.json").read_bytes())[group]
    return np.array([fitted[name] for name in names])


def constant(_: object) -> float:
    """The odds before anything is known."""
    return 1


class Features(Generic[Subject]):
    """The features of one group of weights.

    To declare a feature, decorate a function with this object. The function's name is that of the weight, and
    its docstring says what the feature means. It gives one number, or one for each thing that is being
    scored.
    """

    def __init__(self, group: str, *, with_constant: bool = False) -> None:
        self.group = group
        self._functions: list[Callable[[Subject], Any]] = [constant] if with_constant else []

    def __call__(self, function: Callable[[Subject], Any]) -> Callable[[Subject], Any]:
        self._functions.append(function)
        return function

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(function.__name__ for function in self._functions)

    @cached_property
    def weights(self) -> Floats:
        return weights(self.group, self.names)

    def measure(self, subject: Subject, *shape: int) -> Floats:
        """A row for each feature. `shape` is how many things are scored, if they are several."""
        table = np.empty((len(self._functions), *shape))
        for row, function in enumerate(self._functions):
            table[row] = function(subject)
        return table
