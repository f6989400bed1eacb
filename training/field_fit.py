"""Fit the field ranking's weights by differentiating through the field equation."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import minimize

from fieldmem_core.field import operator
from fieldmem_core.recall.rankers.features import GAINS, SOURCES
from fieldmem_core.recall.rankers.field import SWEEPS, Problem
from fieldmem_core.recall.rankers.neighbourhood import EDGES

NAMES = (*SOURCES.names, *GAINS.names, *EDGES)
IS_EDGE = np.arange(len(NAMES)) >= len(SOURCES.names) + len(GAINS.names)
START = np.where(IS_EDGE, 0.1, 0.0) + [0.5 * (name == "meaning") + (name == "keywords") for name in NAMES]

_RIDGE = 1e-3


@dataclass(frozen=True)
class Example:
    dataset: str
    category: str
    fold: int
    cutoff: int
    problem: Problem
    worth: Any
    """For each node, the share of the question's evidence that it is."""


class _Arrays(NamedTuple):
    sources: Any
    gains: Any
    question: Any
    worth: Any
    source: Any
    target: Any
    kind: Any
    strength: Any


class Examples:
    """All questions as one graph of many parts."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        self._sizes = np.array([len(example.worth) for example in examples])
        self._starts = np.cumsum(self._sizes) - self._sizes
        graphs = [example.problem.graph for example in examples]
        self._arrays = _Arrays(
            jnp.array(np.hstack([example.problem.sources for example in examples]), jnp.float32),
            jnp.array(np.hstack([example.problem.gains for example in examples]), jnp.float32),
            jnp.array(np.repeat(np.arange(len(examples)), self._sizes)),
            jnp.array(np.concatenate([example.worth for example in examples]), jnp.float32),
            jnp.array(
                np.concatenate([g.source + start for g, start in zip(graphs, self._starts, strict=True)])
            ),
            jnp.array(
                np.concatenate([g.target + start for g, start in zip(graphs, self._starts, strict=True)])
            ),
            jnp.array(np.concatenate([g.kind for g in graphs])),
            jnp.array(np.concatenate([g.strength for g in graphs]), jnp.float32),
        )

    def fit(self, importance: Any, start: Any = START, without: Collection[str] = (), steps: int = 60) -> Any:
        """Minimise the cross-entropy of the evidence, with each question weighted by its `importance`."""

        def objective(values: Any) -> tuple[float, Any]:
            loss, gradient = _loss_and_gradient(
                jnp.array(values, jnp.float32), self._arrays, jnp.array(importance)
            )
            return float(loss), np.array(gradient, float)

        bounds = [
            (0, 0) if name in without else (0 if edge else None, None)
            for name, edge in zip(NAMES, IS_EDGE, strict=True)
        ]
        return minimize(
            objective,
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options={"maxiter": steps, "maxcor": 40},
        ).x

    def log_shares(self, values: Any) -> list[Any]:
        shares = _log_shares(jnp.array(values, jnp.float32), self._arrays, len(self.examples))
        return np.split(np.array(shares), self._starts[1:])

    def recall(self, values: Any) -> Any:
        pairs = zip(self.examples, self.log_shares(values), strict=True)
        return np.array(
            [example.worth[np.argsort(-shares)[: example.cutoff]].sum() for example, shares in pairs]
        )


def _log_shares(values: Any, a: _Arrays, questions: int) -> Any:
    def less_the_largest(scores: Any) -> Any:
        return scores - jax.ops.segment_max(jax.lax.stop_gradient(scores), a.question, questions)[a.question]

    of_sources, of_gains, of_edges = jnp.split(
        values, [len(SOURCES.names), len(SOURCES.names) + len(GAINS.names)]
    )
    edges = operator.Edges(a.source, a.target, of_edges[a.kind] * a.strength)
    field = operator.steady_state(edges, jnp.exp(less_the_largest(of_sources @ a.sources)), 1.0, SWEEPS)
    scores = less_the_largest(jnp.log(field + 1e-20) + of_gains @ a.gains)
    return scores - jnp.log(jax.ops.segment_sum(jnp.exp(scores), a.question, questions))[a.question]


@jax.jit
@jax.value_and_grad
def _loss_and_gradient(values: Any, a: _Arrays, importance: Any) -> Any:
    surprise = -a.worth * _log_shares(values, a, len(importance))
    return importance[a.question] @ surprise + _RIDGE * values @ values
