"""Recalling for a caller: as hits, or packed for a prompt."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fieldmem_core.context import dismissed, llm_filter, procedures
from fieldmem_core.context.pack import Page, pack
from fieldmem_core.memories import receipts
from fieldmem_core.profile import build as profiles
from fieldmem_core.profile.build import Wanted
from fieldmem_core.recall import worth
from fieldmem_core.recall.pipeline import distinct, search
from fieldmem_core.recall.query import reading
from fieldmem_core.recall.request import Request
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.text import cues, markup
from fieldmem_core.values import checks
from fieldmem_core.values.receipt import Receipt
from fieldmem_core.values.records import Hit, MemoryContext

_LEADING_FACTS = 3  # these get room before skills and episodes do
_FIRM_SHARE = 0.5  # of a budget, which the profile may take for instructions, health and what is pinned
_LOOSE_SHARE = 1 / 3  # up to which it is filled with other statements


class LaterTurn(NamedTuple):
    """A turn of a growing prompt."""

    in_view: markup.InView
    first_budget: int
    """What a first turn would have. It decides which statements belong to the profile."""


def recall(space: SpaceHandle, request: Request, shared: Sequence[str]) -> list[Hit]:
    before = receipts.before_recall(space)
    hits = search(space, replace(request, intent=None), shared)
    worth_keeping = [hit for place, hit in enumerate(hits) if place < checks.MAX_SHOWN or hit.private]
    receipts.keep(space, request.query, receipts.of_hits(space.name, worth_keeping), before)
    return hits


def context(
    space: SpaceHandle,
    request: Request,
    budget: int,
    shared: Sequence[str] = (),
    *,
    abstain: bool = True,
    profile: bool = False,
    speaker: str | None = None,
    later: LaterTurn | None = None,
) -> MemoryContext:
    """`request.k` caps the number of memories; below it the budget decides.

    With `profile`, that comes first, out of the same budget, and is that of the `speaker`.
    """
    settings = space.settings
    with space.read(request.now) as snapshot:
        now = checks.to_datetime(snapshot.now)
    most = request.k
    if isinstance(only := request.filters.get("speaker"), str):
        speaker = only
    request = replace(
        request,
        now=now,
        k=min(request.k, receipts.most_that_fit(budget)),
        ranking_first=most < checks.MAX_K,
        abstain_below=settings.abstain_below if abstain else 0,
    )
    facts = search(
        space,
        replace(
            request,
            intent=None,
            speaker=speaker,
            procedures=False,
            statements=min(most, receipts.most_statements(budget)),
        ),
        shared,
    )
    found = procedures.recalled(space, request, shared)
    facts = [hit for hit in facts if not found.shows_as_task(hit)]
    ordered = (*facts[:_LEADING_FACTS], *found.procedures, *found.facts, *facts[_LEADING_FACTS:])
    hits = distinct(ordered)[:most]
    if request.filters.get("as_of") is None:
        hits = dismissed.marked(space, hits)
    if settings.llm_verifies and space.store.llm:
        hits = llm_filter.verified(space.store.llm, request.query, hits)
    wanted = _wanted(space, request, budget, speaker, later)
    # What this request needs has a better claim than what only might be of use.
    left = budget - sum(worth.tokens(hit) for hit in hits)
    wanted = replace(wanted, loose_tokens=min(wanted.loose_tokens, max(int(left), 0)))
    # A question about the user lets the profile take the whole budget.
    if settings.profile_tokens and reading.asks_for_profile(request.query):
        profile = profile or not (request.ranking_first or request.filters.keys() - {"as_of", "speaker"})
        whole = later.first_budget if later else budget
        wanted = replace(wanted, tokens=whole, loose_tokens=whole, most_written=budget)
    known = profiles.build(space, wanted) if profile else profiles.empty(space.name)
    needs_days = bool(cues.ASKS_WHEN.search(request.query) and cues.ABOUT_PAST.search(request.query))
    page = Page(space.name, now, snapshot.zone, space.store.count_tokens, known, needs_days, wanted.in_view)
    packed = pack(hits, budget, most, page)
    receipt = receipts.of_hits(space.name, packed.hits) | Receipt(space.name, private=known.receipt.private)
    receipts.keep(space, request.query, receipt, snapshot.row)
    return replace(packed, receipt=receipt)


def profile_alone(
    space: SpaceHandle, request: Request, budget: int, speaker: str | None, later: LaterTurn | None
) -> MemoryContext:
    """For a prompt without recall. It calls no model."""
    tokens = min(space.settings.profile_tokens, later.first_budget if later else budget)
    wanted = replace(_wanted(space, request, budget, speaker, later), tokens=tokens, most_written=budget)
    known = profiles.build(space, wanted)
    return MemoryContext(known.text, [], known.tokens, known.receipt, known.statements)


def _wanted(
    space: SpaceHandle, request: Request, budget: int, speaker: str | None, later: LaterTurn | None
) -> Wanted:
    """In a tight budget the profile leaves room for what the request needs."""
    tokens = space.settings.profile_tokens
    in_view, whole = later or (markup.NOTHING_IN_VIEW, budget)
    return Wanted(
        tokens=min(tokens, int(_FIRM_SHARE * whole)),
        loose_tokens=min(tokens, int(_LOOSE_SHARE * whole)),
        now=request.now,
        speaker=speaker,
        exclude=request.exclude,
        as_of=request.filters.get("as_of"),
        in_view=in_view,
        most_written=int(_FIRM_SHARE * budget),
    )
