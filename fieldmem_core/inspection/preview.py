"""The prompt that a question would get in a new conversation, and what it would leave out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fieldmem_core.context import build
from fieldmem_core.inspection import cards, learned, passage
from fieldmem_core.inspection import map as mapping
from fieldmem_core.inspection.cards import Card
from fieldmem_core.inspection.learned import Change
from fieldmem_core.inspection.passage import Piece
from fieldmem_core.recall import candidates
from fieldmem_core.recall.pipeline import distinct, search
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.stages import same_question
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Snapshot
from fieldmem_core.store.tables import blocks, repairs, statements
from fieldmem_core.store.tables.repairs import Action
from fieldmem_core.text import markup
from fieldmem_core.values import checks
from fieldmem_core.values.messages import Prompt
from fieldmem_core.values.records import Hit, MemoryContext, Point

_WORTH_LISTING = 0.005  # the confidence below which a hit that was left out would only be noise
_LIKELY = 0.1  # the same for one in the archive, or in the profile
_NEARLY_FULL = 0.6  # of the budget; a prompt below it has left nothing out for lack of room
_ROOMY = 4  # times the budget, to see what more room would bring


@dataclass(frozen=True, kw_only=True)
class Found:
    """A memory that bears on the question."""

    card: Card
    passage: list[Piece]
    confidence: float | None
    why: str
    via: Card | None
    """The neighbour that lit it."""
    tokens: int
    left_out_because: str | None


@dataclass(frozen=True, kw_only=True)
class Preview:
    text: str
    tokens: int
    budget: int
    shown: list[Found]
    left_out: list[Found]
    usual: list[Card] | None
    """Under another ranking than the agent's, what the agent's would show."""
    marks: list[Change]
    """The feedback that is in force for this question."""
    lit: list[Point]


class _Missed(NamedTuple):
    hit: Hit
    reason: str


def preview(space: SpaceHandle, request: Request, prompt: Prompt | None) -> Preview:
    """`prompt` is the agent's own. Another ranking or a past time has none, and gets the nearest thing."""
    settings = space.settings
    budget = settings.context_tokens + settings.profile_tokens
    if prompt:
        told = MemoryContext(prompt.memory, prompt.hits, 0, profile=prompt.profile)
    else:
        told = _with_blocks(space, _context(space, request, budget))
    tokens = space.store.count_tokens(told.text) if told.text else 0
    chart = mapping.contents(space, request, request.now, also=told.hits)

    roomy = _context(space, request, _ROOMY * budget).hits if tokens > _NEARLY_FULL * budget else []
    usual = None
    if request.ranking != settings.ranking:
        usual = _listed(_context(space, replace(request, ranking=settings.ranking), budget))
    deep = search(
        space, replace(request, ranking=settings.ranking, filters={**request.filters, "deep": True})
    )
    marked = _marks_in_force(space, request)

    shown = {hit._key for hit in told.hits}
    with space.read(request.now) as snapshot:
        missed = [
            *_set_aside(snapshot, deep),
            *_passed_over(snapshot, told, distinct([*chart.hits, *roomy])[: 2 * request.k], roomy),
        ]
        left_out = _harmful(snapshot, marked, shown, request.query) if _takes_marks(space, request) else []
        for hit, reason in missed:
            if hit._key not in shown:
                left_out += _found(snapshot, hit, request.query, reason)
        listed = _listed(told)
        placed = {(hit.space, hit.id) for hit in listed}
        return Preview(
            text=told.text,
            tokens=tokens,
            budget=budget,
            shown=[each for hit in listed for each in _found(snapshot, hit, request.query, None)],
            left_out=list({(each.card.space, each.card.id): each for each in left_out}.values()),
            usual=None if usual is None else _cards(snapshot, usual),
            marks=learned.changes(snapshot, repairs.by_key(snapshot.db, marked)[::-1]),
            lit=[each for each in chart.points if placed and (each.light or (each.space, each.id) in placed)],
        )


def _listed(told: MemoryContext) -> list[Hit]:
    """A hit that adds no line, since the profile has it anyway, counts only if it is likely to help."""
    return [hit for hit in told.hits if hit.tokens or hit.confidence >= _LIKELY]


def _context(space: SpaceHandle, request: Request, budget: int) -> MemoryContext:
    return build.context(
        space, replace(request, k=checks.MAX_K), budget, profile=True, speaker=request.speaker
    )


def _with_blocks(space: SpaceHandle, told: MemoryContext) -> MemoryContext:
    with space.read() as snapshot:
        core = blocks.read(snapshot.db, snapshot.key)
    return replace(told, text=f"{markup.core_blocks(core)}\n\n{told.text}".strip()) if core else told


def _takes_marks(space: SpaceHandle, request: Request) -> bool:
    return request.ranking in ("field", space.settings.ranking)


def _marks_in_force(space: SpaceHandle, request: Request) -> list[int]:
    """The keys of the repairs that were made for this question, in whatever words."""
    everything = replace(request, ranking="field", filters={"deep": True})
    with candidates.find(space, everything, [], space.name) as found:
        like = same_question.like_repairs(found) if found else []
    return [repair.key for repair, chance in like if chance >= same_question.SAME]


def _harmful(snapshot: Snapshot, marked: Sequence[int], shown: Collection[int], question: str) -> list[Found]:
    """A recall does not return these at all, so there is no hit to describe."""
    links = (link for made in repairs.links_of(snapshot.db, marked).values() for link, _ in made)
    pruned = [link.record for link in links if link.action is Action.PRUNE and link.record not in shown]
    return [
        Found(
            card=cards.of(snapshot, row),
            passage=passage.marked(cards.opening(row.text), question),
            confidence=None,
            why="",
            via=None,
            tokens=0,
            left_out_because="It was marked harmful for this question.",
        )
        for row in snapshot.by_key(pruned).values()
        if row.space == snapshot.key or not row.private
    ]


def _set_aside(snapshot: Snapshot, deep: Sequence[Hit]) -> list[_Missed]:
    now = checks.to_datetime(snapshot.now)
    missed = []
    for hit in deep:
        if hit.confidence < _LIKELY:
            continue
        if hit.archived:
            missed.append(_Missed(hit, "It is archived."))
        elif hit.expires and hit.expires <= now:
            missed.append(_Missed(hit, "It has expired."))
    return missed


def _passed_over(
    snapshot: Snapshot, told: MemoryContext, hits: Sequence[Hit], roomy: Sequence[Hit]
) -> list[_Missed]:
    in_profile = {statement.source for statement in told.profile}
    would_fit = {hit._key for hit in roomy}
    dismissed = {key for key, _ in statements.dismissed_in(snapshot.db, [hit._key for hit in hits])}

    def reason(hit: Hit) -> str:
        if hit.space == snapshot.name and hit.id in in_profile:
            return "The profile already says what lasts of it."
        if hit._key in would_fit:
            return "The budget had no room for it."
        if hit.superseded_by:
            return "A later memory has replaced it."
        if hit._key in dismissed:
            return "Its statement was dismissed."
        if hit.private:
            return "It is private, and not likely enough to help to make the reply private too."
        return "It is too unlikely to help to be worth its tokens."

    return [_Missed(hit, reason(hit)) for hit in hits if hit.confidence >= _WORTH_LISTING]


def _found(snapshot: Snapshot, hit: Hit, question: str, left_out_because: str | None) -> list[Found]:
    """Empty if the memory has been forgotten meanwhile."""
    via = snapshot.of_space(hit.space).find(hit.via) if hit.via else None
    # The neighbour is quoted, in place of its id.
    why = hit.why.replace(f"lit by {hit.via}, which", "lit by a memory which", 1)
    why = why.replace(f"lit by {hit.via}, ", "lit by ", 1).removesuffix(f" with {hit.via}")
    return [
        Found(
            card=card,
            passage=passage.marked(hit.excerpt, question),
            confidence=hit.confidence,
            why=why,
            via=cards.of(snapshot, via) if via else None,
            tokens=0 if left_out_because else hit.tokens,
            left_out_because=left_out_because,
        )
        for card in _cards(snapshot, [hit])
    ]


def _cards(snapshot: Snapshot, hits: Sequence[Hit]) -> list[Card]:
    return [cards.of(snapshot, row) for row in snapshot.by_key([hit._key for hit in hits]).values()]
