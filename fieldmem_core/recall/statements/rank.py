"""Which statements a request needs most: a regression that `training/requests.py` fits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fieldmem_core.index.sittings import NONE
from fieldmem_core.index.statements import KIND_CODES
from fieldmem_core.models.statements.head import Head
from fieldmem_core.models.statements.reader import reader
from fieldmem_core.models.weights import Features
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.scores import top
from fieldmem_core.recall.shortlist import Ranked
from fieldmem_core.recall.statements import chance
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.values.arrays import Floats, Ints, Mask, softmax

_ALL_UP_TO = 3000  # statements; of more, only the likely ones are compared with the request
_LIKELY = 500  # by their records' nearness, by their words, and by how surely they last


class Matches:
    """A request beside some statements. Each feature has an entry for each of those."""

    def __init__(self, candidates: Candidates, current: Current, positions: Ints, head: Head) -> None:
        assert candidates.dense is not None
        self.candidates = candidates
        self.dense = candidates.dense
        self.current = current
        self.positions = positions
        self.slots = current.slots[positions]
        vectors = current.statements.vectors
        queries = np.stack((self.dense.query, head.centre))
        if 2 * len(positions) > len(vectors):  # copying most of them would take longer
            products = np.vecdot(vectors[:, None], queries)[positions]
        else:
            products = np.vecdot(vectors[positions, None], queries)
        self.cosine: Floats = self.rescaled(products[:, 0])
        self.commonness: Floats = products[:, 1] / (1 - self.dense.floor)
        self.needs = reader().needs(candidates.question.text, self.dense.query, head)
        self.bm25: Floats = candidates.keywords.bm25

    def __getitem__(self, column: str) -> Any:
        return self.current.statements[column][self.positions]

    def rescaled(self, cosines: Floats) -> Floats:
        """0 for unrelated texts, whatever the embedder."""
        return (cosines - self.dense.floor) / (1 - self.dense.floor)

    def of_kind(self, kind: Any) -> Any:
        return self["kind"] == KIND_CODES[kind]


NEEDED = Features[Matches]("needed", with_constant=True)


@NEEDED
def cosine(matches: Matches) -> Any:
    """Its nearness to the request in meaning."""
    return matches.cosine


@NEEDED
def stands_out(matches: Matches) -> Any:
    """The same in standard deviations of all the statements'."""
    return (matches.cosine - matches.cosine.mean()) / (matches.cosine.std() + 0.03)


@NEEDED
def commonness(matches: Matches) -> Any:
    """How much nearer than the others it is to any sentence at all."""
    return 5 * (matches.commonness - matches.commonness.mean())


@NEEDED
def size(matches: Matches) -> Any:
    """The logarithm of the number of statements: among many, one is near by chance."""
    return np.log(len(matches.positions))


@NEEDED
def nearer_ones(matches: Matches) -> Any:
    """The logarithm of its place among the statements by that nearness."""
    return np.log1p(np.argsort(np.argsort(-matches.cosine, kind="stable"), kind="stable"))


@NEEDED
def words(matches: Matches) -> Any:
    """How well its message matches the request's words."""
    return np.log1p(matches.bm25[matches.slots])


@NEEDED
def nearby(matches: Matches) -> Any:
    """How much nearer than the statement its message is, or one of the two turns on either side."""
    index = matches.candidates.index
    best = matches.dense.cosine[matches.slots]
    for side in ("before", "after"):
        slots = matches.slots
        for _ in range(2):
            slots = np.where(index[side][slots] == NONE, slots, index[side][slots])
            best = np.where(
                matches.candidates.visible[slots], np.maximum(best, matches.dense.cosine[slots]), best
            )
    return np.maximum(matches.rescaled(best) - matches.cosine, 0)


@NEEDED
def lasting(matches: Matches) -> Any:
    """The odds that it lasts, as a logarithm."""
    lasts = np.clip(matches["lasting"], 0.01, 0.99)
    return np.log(lasts / (1 - lasts))


@NEEDED
def surely_lasting(matches: Matches) -> Any:
    """The same as a chance."""
    return matches["lasting"]


@NEEDED
def on_attribute(matches: Matches) -> Any:
    """The logarithm of the chance that such a request needs its attribute."""
    chances = matches.current.statements.attributes.values[matches.positions] / np.float32(255)
    return np.log(np.vecdot(chances, matches.needs.attributes) + 0.003)


@NEEDED
def rivals(matches: Matches) -> Any:
    """The logarithm of how many statements have its attribute."""
    return np.log1p(np.bincount(matches["attribute"], matches["lasting"])[matches["attribute"]])


@NEEDED
def needs_nothing(matches: Matches) -> Any:
    """The chance that such a request needs nothing about the user."""
    return matches.needs.nothing


@NEEDED
def small_talk(matches: Matches) -> Any:
    """How near the request is to a greeting or a thanks."""
    return matches.candidates.small_talk()


@NEEDED
def change(matches: Matches) -> Any:
    """The chance that it tells of a change."""
    return matches["change"]


@NEEDED
def doubt(matches: Matches) -> Any:
    """The chance that a later statement has replaced it."""
    return matches.current.doubt[matches.positions]


@NEEDED
def instruction(matches: Matches) -> Any:
    """It is an instruction."""
    return matches.of_kind("instruction")


@NEEDED
def preference(matches: Matches) -> Any:
    """It is a preference, or a matter of health."""
    return matches.of_kind("preference") | matches.of_kind("health")


@NEEDED
def plan(matches: Matches) -> Any:
    """It is a plan."""
    return matches.of_kind("plan")


def matches(candidates: Candidates, current: Current, allowed: Mask, head: Head) -> Matches | None:
    """`allowed` is by slot. What is superseded is left to the recall of messages, which knows of the past."""
    eligible = current.visible & allowed[current.slots] & ~current.superseded & ~current.repeated
    if candidates.dense is None or not candidates.understood or not eligible.any():
        return None
    if np.count_nonzero(eligible) <= _ALL_UP_TO:
        return Matches(candidates, current, np.flatnonzero(eligible), head)
    signs = (
        candidates.dense.cosine[current.slots],
        candidates.keywords.bm25[current.slots],
        current.statements["lasting"],
    )
    return Matches(
        candidates, current, np.unique(np.concatenate([top(sign, eligible, _LIKELY) for sign in signs])), head
    )


def best(found: Matches, count: int, ranked: Sequence[Ranked]) -> tuple[Ints, chance.Shares]:
    """The positions of those with the largest shares of the request's need."""
    odds = np.vecdot(NEEDED.measure(found, len(found.positions)).T, NEEDED.weights)
    shares = softmax(np.append(odds, 0))[:-1]  # the rest is the share of needing none
    places = top(shares, np.ones(len(shares), bool), count)
    return found.positions[places], chance.Shares(
        found.candidates, shares[places], found.cosine[places], found.slots[places], ranked
    )
