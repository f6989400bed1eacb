"""What a recall asks for, and which memories may answer."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, get_args

import numpy as np

from fieldmem_core.errors import InputError
from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.text.terms import tag_terms
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Filters
from fieldmem_core.values.arrays import Mask
from fieldmem_core.values.messages import Message
from fieldmem_core.values.records import Layer, Ranking

_TRICKLE = 0.001  # a shadow with less trust than this has not flowed in yet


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
    own_only: bool = False
    """Leave out what flows in from coupled spaces."""
    abstain_below: float = 0
    """A space that is less likely than this to know anything about the question gives no hits."""
    guesses: bool = True
    """Apply the repairs that were guessed from a bare failure."""
    procedures: bool | None = None
    """Only episodes and skills, or none of them."""
    layer: Layer | None = None
    """Beside the caller's filter."""
    among: Sequence[int] | None = None
    """Only the records with these keys."""
    least_cosine: float | None = None


def narrowed(index: SpaceIndex, request: Request, visible: Mask, mask: Mask) -> tuple[Mask, Mask]:
    """`allowed`, under the request's further conditions."""
    if request.procedures is not None and (other := index["procedure"] != request.procedures).any():
        visible, mask = visible & ~other, mask & ~other
    if request.layer:
        mask = mask & (index["layer"] == index.codes["layer"].find(request.layer))
    if request.among is not None:
        mask = mask & np.isin(index["key"], request.among)
    if excluded := [index.slots[key] for key in request.exclude if key in index.slots]:
        mask = mask.copy()
        mask[excluded] = False
    return visible, mask


def allowed(
    index: SpaceIndex, filters: Filters, now: int, zone: tzinfo, *, own_only: bool
) -> tuple[Mask, Mask]:
    """The memories that take part in a recall, and among them those that it may return."""
    values: Mapping[str, Any] = filters
    for key in values:
        if key not in Filters.__annotations__:
            raise InputError(checks.unknown(key, "filter", list(Filters.__annotations__)))
    deep = checks.flag(values.get("deep", False), "deep")
    if values.get("as_of") is None:
        visible = index.visible(now, deep)
    else:
        then = checks.moment(values["as_of"], "as_of", zone)
        visible = index.visible(then, deep)
        # A merged copy stood for its statement until that was made again.
        for slot in np.flatnonzero(index["merged"] & index["live"])[::-1].tolist():
            twin = index.slots.get(int(index["successor"][slot]))
            visible[slot] |= twin is not None and visible[twin] and index["at"][twin] > then
        visible &= index["at"] <= then
    if index.sources:
        visible &= index.own if own_only else index.trust(now, slice(None)) > _TRICKLE
    mask = visible
    for column, codes in index.codes.items():
        if values.get(column) is not None:
            names = checks.names(values[column], column)
            if column == "layer":
                names = tuple(checks.choice(name, "layer", get_args(Layer)) for name in names)
            mask = mask & np.isin(index[column], [codes.find(name) for name in names])
    if values.get("since") is not None:
        mask = mask & (index["at"] >= checks.moment(values["since"], "since", zone))
    if values.get("until") is not None:
        mask = mask & (index["at"] < checks.moment(values["until"], "until", zone))
    if values.get("metadata") is not None:
        for tag in tag_terms(checks.metadata(values["metadata"])):
            tagged = np.zeros(len(index), bool)
            tagged[index.postings.lookup([tag], mask).slot] = True
            mask = tagged
    return visible, mask
