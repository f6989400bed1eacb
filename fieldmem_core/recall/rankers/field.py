"""The default ranking: the match is a source, and the field that it sustains on the graph ranks.

S = exp(a · sources)        (1 + L)·ψ = S        score ∝ ψ · exp(b · gains) · utility weight
"""

from typing import NamedTuple

import numpy as np

from fieldmem_core.field import operator
from fieldmem_core.field.operator import Edges
from fieldmem_core.models.weights import weights
from fieldmem_core.recall.match import Match, Ranked
from fieldmem_core.recall.rankers.features import EXPLAINED, GAINS, SOURCES, Signals
from fieldmem_core.recall.rankers.neighbourhood import EDGES, Graph, neighbourhood
from fieldmem_core.recall.scores import top
from fieldmem_core.values.arrays import Floats, Ints
from fieldmem_core.values.checks import DAY

SWEEPS = 6  # edges are light, so each sweep takes two thirds or more off the error

_LEADERS, _COMPARED = 8, 96
_MOST_FROM_USE, _USE_DAYS = 0.05, 30
_COPY = 0.9  # cosine
_EDGE_NAMES = tuple(EDGES)
_RELATIONS = tuple(EDGES.values())
_EXPLAINED_ROWS = [(*SOURCES, *GAINS).index(name) for name in EXPLAINED]


class Problem(NamedTuple):
    """All that the weights are applied to."""

    graph: Graph
    sources: Floats
    gains: Floats


def pose(match: Match, k: int) -> Problem:
    signals = Signals(match)
    graph = neighbourhood(match, signals.promise(), k)
    if match.meaning:
        match.meaning.refine(graph.nodes)
    return Problem(graph, *signals.measure(graph.nodes))


def rank(match: Match, k: int, backend: str, utility: bool) -> list[Ranked]:
    graph, sources, gains = pose(match, k)
    strength = weights("sources", SOURCES) @ sources
    if match.index.sources:
        strength -= match.doubt(graph.nodes)
    visible = match.visible[graph.nodes]
    source = np.exp(np.clip(strength - strength[visible].max(), -60, 0)) * visible
    edges = Edges(graph.source, graph.target, weights("edges", _EDGE_NAMES)[graph.kind] * graph.strength)
    if backend == "jax":
        from fieldmem_core.field.jitted import steady_state
    else:
        steady_state = operator.steady_state
    field = steady_state(edges, source, 1.0, SWEEPS)
    allowed = match.allowed[graph.nodes]
    shares = field * np.exp(weights("gains", GAINS) @ gains + _in_use(match, graph.nodes)) * allowed
    if utility:
        shares *= match.index["weight"][graph.nodes]
    _thin_copies(match, graph.nodes, shares, top(shares, allowed, _COMPARED))
    shares /= shares.sum()
    best = top(shares, allowed, k)
    helped = np.concatenate((sources[:, best], gains[:, best]))[_EXPLAINED_ROWS].T.tolist()
    lit = _lit_by(graph, edges.weight * field[edges.source], source, best)
    return [
        Ranked(
            slot,
            share,
            share,
            *via,
            tuple(text for text, on in zip(EXPLAINED.values(), flags, strict=True) if on),
        )
        for slot, share, via, flags in zip(
            graph.nodes[best].tolist(), shares[best].tolist(), lit, helped, strict=True
        )
    ]


def _in_use(match: Match, nodes: Ints) -> Floats | float:
    """A small, bounded gain for what was used lately: enough to break a tie, too little to beat a match."""
    if not (use := match.index["use"][nodes]).any():
        return 0
    idle = np.maximum(match.now - match.index["used_at"][nodes], 0) / DAY
    gain: Floats = _MOST_FROM_USE * np.tanh(use) * np.exp(-idle / _USE_DAYS)
    return gain


def _thin_copies(match: Match, nodes: Ints, shares: Floats, best: Ints) -> None:
    """Let what was said many times leave room for other things. A pair may be a correction, and stays."""
    if match.meaning and match.understood:
        vectors = match.meaning.first_chunks(nodes[best])
        alike = np.vecdot(vectors[:_LEADERS, None], vectors) > _COPY + (1 - _COPY) * match.meaning.floor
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
