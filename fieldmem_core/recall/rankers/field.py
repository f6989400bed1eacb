"""The default ranking: the match is a source, and the field that it sustains on the graph ranks.

S = exp(a · sources)        (1 + L)·ψ = S        score ∝ ψ · exp(b · gains) · utility weight
"""

from typing import NamedTuple

import numpy as np

from fieldmem_core.field import operator
from fieldmem_core.field.operator import Edges
from fieldmem_core.models.weights import weights
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.rankers import askings
from fieldmem_core.recall.rankers.features import EXPLAINED, GAINS, SOURCES, Active, seed_scores
from fieldmem_core.recall.rankers.neighbourhood import EDGES, Graph, neighbourhood
from fieldmem_core.recall.scores import top
from fieldmem_core.recall.shortlist import Ranked
from fieldmem_core.values.arrays import Floats, Ints
from fieldmem_core.values.checks import DAY

FOR_TASKS = "for_tasks"
"""The group with a second value of each weight, for tasks and remarks."""

SWEEPS = 6  # edges are light, so each sweep takes two thirds or more off the error

_TELLS_NOTHING = 0.001  # of its share, which an earlier asking or an "I don't know" keeps
_COPY = 0.9  # the cosine from which two memories say the same
_ORIGINALS = 8  # the best memories, whose copies are looked for
_COMPARED = 96  # the best memories, among which they are looked for
_MOST_FROM_USE = 0.05  # of a score
_USE_DAYS = 30  # after which the gain from a use has fallen to 1/e
_EDGE_NAMES = tuple(EDGES)
_RELATIONS = tuple(EDGES.values())
_EXPLAINED_ROWS = [(*SOURCES.names, *GAINS.names).index(name) for name in EXPLAINED]


class Problem(NamedTuple):
    """All that the weights are applied to. Features have a row each, and a column for each node."""

    graph: Graph
    sources: Floats
    gains: Floats


def pose(candidates: Candidates, k: int) -> Problem:
    graph = neighbourhood(candidates, seed_scores(candidates), k)
    if candidates.dense:
        candidates.dense.refine(graph.nodes)
    active = Active(candidates, graph.nodes)
    return Problem(graph, SOURCES.measure(active, len(graph.nodes)), GAINS.measure(active, len(graph.nodes)))


def rank(candidates: Candidates, k: int) -> list[Ranked]:
    settings = candidates.view.store.settings
    graph, sources, gains = pose(candidates, k)
    empty = askings.among(candidates, graph.nodes)
    source = _source(candidates, graph.nodes, sources)
    source[empty.shrugs] *= _TELLS_NOTHING
    edges = Edges(
        graph.source, graph.target, _weights(candidates, "edges", _EDGE_NAMES)[graph.kind] * graph.strength
    )
    if settings.field_backend == "jax":
        from fieldmem_core.field.jitted import steady_state
    else:
        steady_state = operator.steady_state
    field = steady_state(edges, source, 1.0, SWEEPS)

    allowed = candidates.allowed[graph.nodes]
    keys = candidates.index["key"][graph.nodes]
    shares = (
        field
        * np.exp(
            _weights(candidates, GAINS.group, GAINS.names) @ gains + _gain_from_use(candidates, graph.nodes)
        )
        * allowed
    )
    is_empty = empty.askings | empty.shrugs
    shares[is_empty] *= _TELLS_NOTHING
    if settings.utility:
        shares *= candidates.index["weight"][graph.nodes]
    _thin_copies(candidates, graph.nodes, shares, top(shares, allowed, _COMPARED, keys))
    shares /= shares.sum()
    best = top(shares, allowed, k, keys)

    explained = np.concatenate((sources[:, best], gains[:, best]))[_EXPLAINED_ROWS].T.tolist()
    lit_by = _lit_by(graph, edges.weight * field[edges.source], source, best)
    ranked = []
    for place, (slot, share) in enumerate(
        zip(graph.nodes[best].tolist(), shares[best].tolist(), strict=True)
    ):
        helped = tuple(
            text for text, holds in zip(EXPLAINED.values(), explained[place], strict=True) if holds
        )
        ranked.append(
            Ranked(slot, share, share, *lit_by[place], helped, is_empty=bool(is_empty[best[place]]))
        )
    return ranked


def _weights(candidates: Candidates, group: str, names: tuple[str, ...]) -> Floats:
    """Between those for questions and those for tasks, by the chance that the request is a task."""
    task = candidates.question.task
    blended: Floats = (1 - task) * weights(group, names) + task * weights(FOR_TASKS, names)
    return blended


def _source(candidates: Candidates, nodes: Ints, features: Floats) -> Floats:
    """S, scaled so that its peak is 1."""
    strength = _weights(candidates, SOURCES.group, SOURCES.names) @ features
    if candidates.index.sources:
        strength -= candidates.doubt(nodes)
    visible = candidates.visible[nodes]
    source: Floats = np.exp(np.clip(strength - strength[visible].max(), -60, 0)) * visible
    return source


def _gain_from_use(candidates: Candidates, nodes: Ints) -> Floats | float:
    """A small, bounded gain for what was used lately: enough to break a tie, too little to beat a match."""
    use = candidates.index["use"][nodes]
    if not use.any():
        return 0
    idle_days = np.maximum(candidates.now - candidates.index["used_at"][nodes], 0) / DAY
    gain: Floats = _MOST_FROM_USE * np.tanh(use) * np.exp(-idle_days / _USE_DAYS)
    return gain


def _thin_copies(candidates: Candidates, nodes: Ints, shares: Floats, best: Ints) -> None:
    """Let what was said many times leave room for other things. A pair may be a correction, and stays."""
    if candidates.dense and candidates.understood:
        vectors = candidates.dense.first_chunks(nodes[best])
        alike = np.vecdot(vectors[:_ORIGINALS, None], vectors) > _COPY + (1 - _COPY) * candidates.dense.floor
        better_copies = (alike * alike.cumsum(axis=1)).max(axis=0) - 1
        shares[best] /= np.maximum(better_copies, 1) ** 2


def _lit_by(graph: Graph, flow: Floats, source: Floats, nodes: Ints) -> list[tuple[int | None, str]]:
    """For each node, the neighbour that gave it most, if neighbours gave it more than its own match did."""
    lit: list[tuple[int | None, str]] = [(None, "")] * len(nodes)
    inflow = operator.totals(graph.target, flow, len(source))
    for place in (inflow[nodes] > source[nodes]).nonzero()[0].tolist():
        edge = np.argmax(flow * (graph.target == nodes[place]))
        lit[place] = int(graph.nodes[graph.source[edge]]), _RELATIONS[graph.kind[edge]]
    return lit
