"""The part of a space's graph that a question makes active."""

from typing import NamedTuple

import numpy as np

from fieldmem_core.index import sittings
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.scores import top
from fieldmem_core.text import terms
from fieldmem_core.values.arrays import Floats, Ints, distinct

EDGES = {
    "next_turn": "the turn before it",
    "answer": "the question before it",
    "previous_turn": "the turn after it",
    "shared_name": "which shares a name with it",
    "subject": "which names its subject",
}
"""The kinds of edge, each with a fitted weight, and what the source of one is to its target."""

_SEEDS = 60
_TURNS_AROUND = 2  # each seed
_BRIGHTEST = 8  # seeds that also light memories far from them
_RARE_NAME = 20  # memories
_MOST_NAMES = 256  # that are followed from the brightest
_KIND = {name: kind for kind, name in enumerate(EDGES)}


class Graph(NamedTuple):
    nodes: Ints
    """Slots, in order. Edges name them by their place here."""
    source: Ints
    target: Ints
    kind: Ints
    strength: Floats


class _EdgeGroup(NamedTuple):
    kind: str
    source: Ints
    target: Ints
    strength: Floats | float = 1.0


def neighbourhood(candidates: Candidates, seed_scores: Floats, k: int) -> Graph:
    index = candidates.index
    keys = index["key"]
    seeds = top(seed_scores, candidates.allowed, max(_SEEDS, k), keys)
    brightest = seeds[:_BRIGHTEST]
    if (
        candidates.allowed is not candidates.visible
    ):  # what a filter hides may still light what it lets through
        brightest = top(seed_scores, candidates.visible, _BRIGHTEST, keys)
    asks = index.traits.values["asks"]
    if 2 * np.count_nonzero(asks[seeds]) > len(seeds):  # a question asked often must not bury its answer
        seeds = np.concatenate((seeds, top(seed_scores, candidates.allowed & (asks == 0), _SEEDS // 4, keys)))

    by_name = _by_name(candidates, brightest)
    nodes = sittings.around(
        np.concatenate((seeds, brightest)), index["before"], index["after"], _TURNS_AROUND
    )
    if by_name:
        nodes = distinct(np.concatenate((nodes, *(group.target for group in by_name))))
    groups = [
        group._replace(source=nodes.searchsorted(group.source), target=nodes.searchsorted(group.target))
        for group in by_name
    ]
    groups += _along_conversation(candidates, nodes)
    sizes = [len(group.source) for group in groups]
    return Graph(
        nodes,
        source=np.concatenate([group.source for group in groups]),
        target=np.concatenate([group.target for group in groups]),
        kind=np.repeat([_KIND[group.kind] for group in groups], sizes),
        strength=np.concatenate([np.full(len(group.source), group.strength) for group in groups]),
    )


def _along_conversation(candidates: Candidates, nodes: Ints) -> list[_EdgeGroup]:
    """Edges, by place in `nodes`, between turns that follow one another."""
    after = candidates.index["after"][nodes]
    place = nodes.searchsorted(after) % len(nodes)
    earlier = (nodes[place] == after).nonzero()[0]
    later = place[earlier]
    asks = candidates.index.traits.values["asks"][nodes[earlier]] > 0
    return [
        _EdgeGroup("next_turn", earlier, later),
        _EdgeGroup("previous_turn", later, earlier),
        _EdgeGroup("answer", earlier[asks], later[asks]),
    ]


def _by_name(candidates: Candidates, brightest: Ints) -> list[_EdgeGroup]:
    """Edges, by slot, to memories that share a rare name with one of the brightest."""
    postings = candidates.index.postings
    held = [postings.terms_of(slot)[0] for slot in brightest.tolist()]
    held_terms = np.concatenate(held)
    is_name = held_terms & terms.KIND_BITS >= terms.NAME
    if not is_name.any():
        return []
    holders = brightest.repeat([len(each) for each in held])[is_name]
    mentioned = held_terms[is_name][:_MOST_NAMES] & ~terms.KIND_BITS
    names = distinct(mentioned)
    # Each name is looked up twice: as a mention, and as the subject of a document.
    found = postings.lookup(
        np.concatenate((names | terms.NAME, names | terms.SUBJECT)), candidates.visible, _RARE_NAME
    )
    mention, entry = (mentioned[:, None] == names[found.term % len(names)]).nonzero()
    sources = holders[mention]
    targets = found.slot[entry]
    strength = 1 / np.bincount(found.term)[found.term[entry]]
    to_subject = found.term[entry] >= len(names)
    apart = sources != targets
    kinds = {"shared_name": apart & ~to_subject, "subject": apart & to_subject}
    return [_EdgeGroup(kind, sources[keep], targets[keep], strength[keep]) for kind, keep in kinds.items()]
