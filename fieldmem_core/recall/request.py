"""What a recall asks for, and which memories may answer."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import NamedTuple, get_args

import numpy as np

from fieldmem_core.index.space_index import CODED, SpaceIndex
from fieldmem_core.models.intent import LOOKUP, Intent
from fieldmem_core.text.terms import tag_terms
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Filters
from fieldmem_core.values.arrays import Mask
from fieldmem_core.values.messages import Message
from fieldmem_core.values.records import Layer, Ranking

_TRICKLE = 0.001  # a shadow with less trust than this has not flowed in yet
_REFLECTION = tag_terms({"reflection": True})
_FILTERS = tuple(Filters.__annotations__)


@dataclass(frozen=True)
class Request:
    query: str
    k: int
    ranking: Ranking
    now: checks.When | None = None
    filters: Filters = field(default_factory=Filters)
    exclude: Collection[int] = ()
    """Keys of records that the caller already has."""
    earlier: Sequence[Message] = ()
    """The turns before the question."""
    intent: Intent | None = LOOKUP
    """What kind of request it is. None for a caller's own words, which are read to find that out."""
    speaker: str | None = None
    """Who is asking, in a group."""
    own_only: bool = False
    """Leave out what flows in from coupled spaces."""
    abstain_below: float = 0
    """The setting, which decides what is worth showing in a prompt."""
    guesses: bool = True
    """Apply the repairs that were guessed from a bare failure."""
    procedures: bool | None = None
    """Only episodes and skills, or none of them."""
    layer: Layer | None = None
    """Beside the caller's filter."""
    among: Sequence[int] | None = None
    """Only the records with these keys."""
    by_keyword: bool = False
    """Do without the embedder."""
    degrades: bool = False
    """If the embedder or the reranker fails, warn and go on, even if nothing is found then."""
    rerank: bool = True
    statements: int = 0
    """Above 0, the hits are for a prompt, and up to this many statements are among them.

    Each hit is then cut to its passage, and brings along what it must not be shown without.
    """
    ranking_first: bool = False
    """Statements only fill the room that the ranking's hits leave."""
    least_cosine: float | None = None
    """Only memories at least this near in meaning, where unrelated texts have 0."""


class Scope(NamedTuple):
    """Two masks over an index's slots."""

    visible: Mask
    """The memories that take part in a recall: they count in its statistics, and may light others."""
    allowed: Mask
    """Those among them that it may return."""


def scope_of(index: SpaceIndex, request: Request, now: int, zone: tzinfo) -> Scope:
    visible, allowed = filtered(index, request.filters, now, zone, own_only=request.own_only)
    if request.procedures is not None:
        unwanted = index["procedure"] != request.procedures
        if unwanted.any():
            visible = visible & ~unwanted
            allowed = allowed & ~unwanted
    if request.layer:
        allowed = allowed & (index["layer"] == index.codes["layer"].find(request.layer))
    if request.among is not None:
        named = np.zeros(len(index), bool)
        named[index.slots.held(request.among)] = True
        allowed = allowed & named
    if request.exclude:
        allowed = allowed.copy()
        allowed[index.slots.held(request.exclude)] = False
    return Scope(visible, allowed)


def filtered(index: SpaceIndex, filters: Filters, now: int, zone: tzinfo, *, own_only: bool) -> Scope:
    """The scope that a caller's filters give. This is also where they are checked."""
    checks.keys(filters, "filter", _FILTERS)
    visible = _visible(index, filters, now, zone)
    if not (filters.get("deep") or filters.get("metadata")) and index["on_trial"].any():
        # A reflection takes the place of its own evidence, unless a replay has shown that it helps.
        visible[index.postings.lookup(_REFLECTION, visible & index["on_trial"]).slot] = False
    if index.sources:
        visible &= index.own if own_only else index.trust(now, slice(None)) > _TRICKLE
    allowed = visible
    for column in CODED:
        if filters.get(column) is not None:
            names = checks.names(filters[column], column)
            if column == "layer":
                names = tuple(checks.choice(name, "layer", get_args(Layer)) for name in names)
            allowed = allowed & np.isin(index[column], [index.codes[column].find(name) for name in names])
    if filters.get("since") is not None:
        allowed = allowed & (index["at"] >= checks.moment(filters["since"], "since", zone))
    if filters.get("until") is not None:
        allowed = allowed & (index["at"] < checks.moment(filters["until"], "until", zone))
    if filters.get("metadata") is not None:
        for tag in tag_terms(checks.metadata(filters["metadata"])):
            tagged = np.zeros(len(index), bool)
            tagged[index.postings.lookup([tag], allowed).slot] = True
            allowed = tagged
    return Scope(visible, allowed)


def _visible(index: SpaceIndex, filters: Filters, now: int, zone: tzinfo) -> Mask:
    deep = checks.flag(filters.get("deep", False), "deep")
    if filters.get("as_of") is None:
        return index.visible(now, deep)
    then = checks.moment(filters["as_of"], "as_of", zone)
    visible = index.visible(then, deep)
    # A merged copy stood for its statement until that was made again. The newest copies are settled first.
    copies = np.flatnonzero(index["merged"] & index["live"])
    for slot in copies[np.argsort(-index["key"][copies])].tolist():
        target = index.slots.get(int(index["successor"][slot]))
        visible[slot] |= target is not None and visible[target] and index["at"][target] > then
    visible &= index["at"] <= then
    return visible
