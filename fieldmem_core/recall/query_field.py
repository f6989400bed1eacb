"""The default ranking: the match is a source, and the field that it sustains on the graph ranks."""

import numpy as np

from fieldmem_core.arrays import Floats, Ints
from fieldmem_core.field import operator
from fieldmem_core.field.operator import Edges
from fieldmem_core.graph import sequence
from fieldmem_core.recall.match import Match, Ranked
from fieldmem_core.recall.scores import standardised, top

_SEEDS = 100
_SWEEPS = 16
_DECAY = 1.0
_FORWARD, _ANSWER, _BACKWARD, _SITTING, _NEAR = 0.4, 1.0, 0.3, 0.2, 0.05
_EDGE_NAMES = ("the turn before it", "the turn after it", "a memory near in meaning", "its thread")


def rank(match: Match, k: int, backend: str) -> list[Ranked]:
    index = match.index
    z = standardised(match.keywords, match.visible, 0.3)
    if match.meaning:
        z = z + (match.meaning.cosine - match.meaning.mean) / max(match.meaning.spread, 0.05)
    seeds = top(z, match.allowed, max(_SEEDS, k))
    if match.allowed is not match.visible:
        seeds = np.concatenate((seeds, top(z, match.visible, _SEEDS)))
    nodes = sequence.around(seeds, index["before"], index["after"], 2)
    edges, kinds, size = _edges(match, nodes, nodes.searchsorted(seeds[:16]))
    source = np.zeros(size)
    source[: len(nodes)] = np.exp((z[nodes] - z[nodes].max()) / 4) * match.visible[nodes]
    if backend == "jax":
        from fieldmem_core.field.jitted import steady_state
    else:
        steady_state = operator.steady_state
    field = steady_state(edges, source, _DECAY, _SWEEPS)
    flow = edges.weight * field[edges.source]
    ranked = []
    for node in top(field[: len(nodes)], match.allowed[nodes], k).tolist():
        into = np.flatnonzero((edges.target == node) & (edges.source < len(nodes)))
        best = into[np.argmax(flow[into])] if len(into) else None
        if best is not None and source[edges.source[best]] > 1.5 * source[node]:
            via = int(nodes[edges.source[best]])
            ranked.append(Ranked(int(nodes[node]), float(field[node]), via, _EDGE_NAMES[kinds[best]]))
        else:
            ranked.append(Ranked(int(nodes[node]), float(field[node])))
    return ranked


def _edges(match: Match, nodes: Ints, best: Ints) -> tuple[Edges, Ints, int]:
    after = match.index["after"][nodes]
    earlier = np.flatnonzero(np.isin(after, nodes))
    later = nodes.searchsorted(after[earlier])
    _, sitting, members = np.unique(match.index["sitting"][nodes], return_inverse=True, return_counts=True)
    each, hubs = np.arange(len(nodes)), len(nodes) + sitting
    groups: list[tuple[Ints, Ints, Floats | float, int]] = [
        (earlier, later, _FORWARD + _ANSWER * match.index.traits.values["asks"][nodes[earlier]], 0),
        (later, earlier, _BACKWARD, 1),
        (each, hubs, _SITTING, 3),
        (hubs, each, 1 / members[sitting], 3),
    ]
    if match.meaning:
        vectors = match.meaning.first_chunks(nodes[best])
        a, b = np.nonzero(vectors @ vectors.T - np.eye(len(best)) > 0.7)
        groups.append((best[a], best[b], _NEAR, 2))
    weights = [np.broadcast_to(weight, len(source)) for source, _, weight, _ in groups]
    edges = Edges(
        *(np.concatenate(part) for part in ([g[0] for g in groups], [g[1] for g in groups], weights))
    )
    kinds = np.repeat([g[3] for g in groups], [len(g[0]) for g in groups])
    return edges, kinds, len(nodes) + len(members)
