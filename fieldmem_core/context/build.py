"""Recalling for a caller: as hits, or packed for a prompt."""

from collections.abc import Sequence
from dataclasses import replace

from fieldmem_core.context import llm_filter, procedures
from fieldmem_core.context.pack import pack
from fieldmem_core.memories import receipts
from fieldmem_core.recall.pipeline import distinct, search
from fieldmem_core.recall.request import Request
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.values import checks
from fieldmem_core.values.records import Hit, MemoryContext

_LEADING_FACTS = 3  # these get room before skills and episodes do


def recall(space: SpaceHandle, request: Request, shared: Sequence[str]) -> list[Hit]:
    before = receipts.before_recall(space)
    hits = search(space, request, shared)
    worth_keeping = [hit for place, hit in enumerate(hits) if place < checks.MAX_SHOWN or hit.private]
    receipts.keep(space, request.query, receipts.of_hits(space.name, worth_keeping), before)
    return hits


def context(
    space: SpaceHandle, request: Request, budget: int, shared: Sequence[str] = (), *, abstain: bool = True
) -> MemoryContext:
    """`request.k` caps the number of memories; below it the budget decides."""
    settings = space.settings
    with space.read(request.now) as snapshot:
        now = checks.to_datetime(snapshot.now)
    request = replace(
        request,
        now=now,
        k=min(request.k, receipts.most_that_fit(budget)),
        abstain_below=settings.abstain_below if abstain else 0,
    )
    facts = search(space, replace(request, procedures=False), shared)
    found = procedures.recalled(space, request, shared)
    ordered = (*facts[:_LEADING_FACTS], *found.procedures, *found.facts, *facts[_LEADING_FACTS:])
    hits = distinct(ordered)[: request.k]
    if settings.llm_verifies:
        hits = llm_filter.verified(settings.llm, request.query, hits)
    packed = pack(hits, budget, space.store.count_tokens, home=space.name, now=now, zone=snapshot.zone)
    receipt = receipts.of_hits(space.name, packed.hits)
    receipts.keep(space, request.query, receipt, snapshot.row)
    return replace(packed, receipt=receipt)
