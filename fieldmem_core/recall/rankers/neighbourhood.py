"""The part of a space's graph that a question makes active."""

from typing import NamedTuple

import numpy as np

from fieldmem_core.index import sittings as sequence
from fieldmem_core.recall.match import Match
from fieldmem_core.recall.scores import top
from fieldmem_core.text import terms
from fieldmem_core.values.arrays import Floats, Ints, distinct

# The kinds of edge, each with a fitted weight, and what the source of one is to its target.
EDGES = {
    "next_turn": "the turn before it",
    "answer": "the question before it",
    "previous_turn": "the turn after it",
    "shared_name": "which shares a name with it",
    "subject": "which names its subject",
}

_SEEDS = 60
_BRIGHTEST = 8  # seeds that also light memories far from them
_RARE_NAME = 20  # memories
_KIND = {name: kind for kind, name in enumerate(EDGES)}

_Group = tuple[str, Ints, Ints, Floats | float]


class Graph(NamedTuple):
    """Edges by place in `nodes`."""

    nodes: Ints
    source: Ints
    target: Ints
    kind: Ints
    strength: Floats


def neighbourhood(match: Match, promise: Floats, k: int) -> Graph:
    index = match.index
    seeds = top(promise, match.allowed, max(_SEEDS, k))
    brightest = seeds[:_BRIGHTEST]
    if match.allowed is not match.visible:  # what a filter hides may still light what it lets through
        brightest = top(promise, match.visible, _BRIGHTEST)
    asks = index.traits.values["asks"]
    if 2 * np.count_nonzero(asks[seeds]) > len(seeds):  # a question asked often must not bury its answer
        seeds = np.concatenate((seeds, top(promise, match.allowed & (asks == 0), _SEEDS // 4)))
    named = _by_name(match, brightest)
    nodes = sequence.around(np.concatenate((seeds, brightest)), index["before"], index["after"], 2)
    if named:
        nodes = distinct(np.concatenate((nodes, *(group[2] for group in named))))
    groups: list[_Group] = [
        (name, nodes.searchsorted(a), nodes.searchsorted(b), strength) for name, a, b, strength in named
    ]
    groups += _along_conversation(match, nodes)
    sizes = [len(group[1]) for group in groups]
    strength, start = np.empty(sum(sizes)), 0
    for size, group in zip(sizes, groups, strict=True):
        strength[start : start + size] = group[3]
        start += size
    source, target = (np.concatenate([group[end] for group in groups]) for end in (1, 2))
    return Graph(nodes, source, target, np.repeat([_KIND[group[0]] for group in groups], sizes), strength)


def _along_conversation(match: Match, nodes: Ints) -> list[_Group]:
    index = match.index
    after = index["after"][nodes]
    place = nodes.searchsorted(after) % len(nodes)
    earlier = (nodes[place] == after).nonzero()[0]
    later = place[earlier]
    asks = index.traits.values["asks"][nodes[earlier]] > 0
    return [
        ("next_turn", earlier, later, 1.0),
        ("previous_turn", later, earlier, 1.0),
        ("answer", earlier[asks], later[asks], 1.0),
    ]


def _by_name(match: Match, brightest: Ints) -> list[_Group]:
    """Edges, by slot, to memories that share a rare name with one of the brightest."""
    postings = match.index.postings
    held = [postings.terms_of(slot)[0] for slot in brightest.tolist()]
    owners, held_terms = brightest.repeat([len(each) for each in held]), np.concatenate(held)
    is_name = held_terms & terms.KIND_BITS >= terms.NAME
    if not is_name.any():
        return []
    mentioned = held_terms[is_name][:256] & ~terms.KIND_BITS
    names = distinct(mentioned)
    found = postings.lookup(
        np.concatenate((names | terms.NAME, names | terms.SUBJECT)), match.visible, _RARE_NAME
    )
    mention, entry = (mentioned[:, None] == names[found.term % len(names)]).nonzero()
    sources, targets, term = owners[is_name][mention], found.slot[entry], found.term[entry]
    strength = 1 / np.bincount(found.term)[term]
    apart, to_subject = sources != targets, term >= len(names)
    kinds = (("shared_name", apart & ~to_subject), ("subject", apart & to_subject))
    return [(name, sources[keep], targets[keep], strength[keep]) for name, keep in kinds]
