"""All that stages may look at, copied out of the index so that they can run with no lock held."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import NamedTuple

import numpy as np

from fieldmem_core.index.sittings import NONE
from fieldmem_core.models.reranker import Reranker
from fieldmem_core.models.statements.head import Head
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.recall.query.question import Question
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.statements.current import Current
from fieldmem_core.store.tables.couplings import Source
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.store.tables.repairs import Action, RepairLink
from fieldmem_core.text.chunks import CHUNK_BYTES
from fieldmem_core.values.arrays import Floats, Ints
from fieldmem_core.values.statements import CORRECTS, CORRECTS_UNTOLD

DEPTH = 5
"""A likely correction is looked for among this many hits."""

LEADERS = 30
"""Stages compare only this many of the best memories with one another, or read them."""


class Ranked(NamedTuple):
    """A place in a ranking."""

    slot: int
    score: float
    share: float
    """Its part of the ranking's belief, from 0 to 1."""
    via: int | None = None
    """The slot that lit this one more than its own match did."""
    edge: str = ""
    """How the two are related."""
    helped: tuple[str, ...] = ()
    """What else spoke for it, in words."""
    shape: RepairLink | None = None
    """The repair that splits it, or joins it to the turn before."""
    chance: float = 0
    """That it helps."""
    is_empty: bool = False
    """It is an earlier asking, or an "I don't know"."""
    is_ending: bool = False
    """It is wanted as a part of a sitting's end, so its own end matters too."""


class Listed(NamedTuple):
    """One memory of a shortlist."""

    row: RecordRow
    source: Source | None
    """The coupled space that it flows in from."""
    trust: float
    assistant: bool
    in_conversation: bool
    traits: np.void
    terms: Ints
    embedded: bool
    cosine: float | None
    """With the question; None if it was too far to be compared."""
    nearest_chunk: int
    keyword_score: float
    vector: Floats | None
    """That of its first chunk. Only the leaders have one."""
    before: RecordRow | None
    """The turn before it, where a reranker or a repair needs that."""
    replaced_by: int | None
    """The slot of the latest visible memory that replaces it."""
    corrected_by: int | None
    """The slot of a later memory with a statement that probably replaces this one's."""


class Applied(NamedTuple):
    """A repair's link, and the chance that its question is the one now asked."""

    link: RepairLink
    chance: float


@dataclass(frozen=True)
class FeedbackLinks:
    """What earlier feedback says about this question, by slot. One link decides for each memory."""

    told: dict[int, Applied] = field(default_factory=dict)
    """Expansions and prunings that somebody asked for."""
    guessed: dict[int, Applied] = field(default_factory=dict)
    """Those that were guessed from a bare failure."""
    shapes: dict[int, Applied] = field(default_factory=dict)
    """Splits and joins."""
    horizon: int | None = None
    """Records with a later key were written after all of this feedback."""

    def with_action(self, action: Action) -> list[int]:
        links = (*self.told.items(), *self.guessed.items(), *self.shapes.items())
        return [slot for slot, applied in links if applied.link.action is action]


@dataclass(frozen=True)
class Shortlist:
    request: Request
    question: Question
    now: int
    zone: tzinfo
    understood: bool
    """The embedder knows the question's language."""
    floor: float | None
    """The embedder's cosine for unrelated texts; None if no vectors were compared."""
    coupled: bool
    """Other spaces flow into this one."""
    memories: dict[int, Listed]
    """By slot: those that were ranked, and those that a stage may bring in. All may be returned."""
    ids: dict[int, str]
    """By slot, of these and of the neighbours that lit them."""
    feedback: FeedbackLinks
    reranker: Reranker | None
    head: Callable[[], Head]
    """For reading sentences. It may call the embedder."""


Stage = Callable[[Shortlist, list[Ranked]], list[Ranked]]


def copy(
    candidates: Candidates,
    current: Current | None,
    request: Request,
    ranked: Sequence[Ranked],
    feedback: FeedbackLinks,
    reranker: Reranker | None,
) -> Shortlist:
    index = candidates.index
    slots = _distinct([*(each.slot for each in ranked), *feedback.with_action(Action.EXPAND)])
    replaced_by = _successors(candidates, slots)
    corrected_by = _corrections(candidates, current, slots[:DEPTH]) if current else {}
    slots = _distinct(
        [*slots, *(slot for slot in replaced_by.values() if candidates.allowed[slot]), *corrected_by.values()]
    )
    needs_lead_in = [*feedback.with_action(Action.JOIN), *(slots[:LEADERS] if reranker else ())]
    before = _turns_before(candidates, needs_lead_in)
    needed = _distinct([*slots, *before.values(), *(each.via for each in ranked if each.via is not None)])
    rows = dict(zip(needed, candidates.view.by_key(index["key"][needed].tolist()).values(), strict=True))
    return Shortlist(
        request=request,
        question=candidates.question,
        now=candidates.now,
        zone=candidates.view.zone,
        understood=candidates.understood,
        floor=candidates.dense.floor if candidates.dense else None,
        coupled=bool(index.sources),
        memories=_listed(candidates, slots, rows, before, replaced_by, corrected_by),
        ids={slot: row.id for slot, row in rows.items()},
        feedback=feedback,
        reranker=reranker,
        head=candidates.view.store.statement_queue.head,
    )


def _listed(
    candidates: Candidates,
    slots: list[int],
    rows: dict[int, RecordRow],
    before: dict[int, int],
    replaced_by: dict[int, int],
    corrected_by: dict[int, int],
) -> dict[int, Listed]:
    index = candidates.index
    dense = candidates.dense
    places = np.array(slots)
    trust = candidates.trust(places).tolist()
    traits = index.traits.values[places]
    origin = index["origin"][places].tolist()
    assistant = index["assistant"][places].tolist()
    conversation = index["conversation"][places].tolist()
    embedded = index["embedded"][places].tolist()
    vectors = dense.first_chunks(places[:LEADERS]) if dense else np.zeros(0)
    listed = {}
    for place, slot in enumerate(slots):
        is_long = len(rows[slot].text.encode()) > CHUNK_BYTES
        listed[slot] = Listed(
            row=rows[slot],
            source=index.sources[origin[place] - 1] if origin[place] else None,
            trust=trust[place],
            assistant=assistant[place],
            in_conversation=conversation[place] != NONE,
            traits=traits[place],
            terms=index.postings.terms_of(slot)[0],  # the index only appends, so this needs no copy
            embedded=embedded[place],
            cosine=float(dense.cosine[slot]) if dense and dense.known[slot] else None,
            nearest_chunk=dense.best_chunk(slot) if dense and is_long else 0,
            keyword_score=float(candidates.keywords.bm25[slot]),
            vector=vectors[place] if place < len(vectors) else None,
            before=rows[before[slot]] if slot in before else None,
            replaced_by=replaced_by.get(slot),
            corrected_by=corrected_by.get(slot),
        )
    return listed


def _successors(candidates: Candidates, slots: list[int]) -> dict[int, int]:
    """For each of the slots that is replaced, the latest visible memory that replaces it."""
    index = candidates.index
    latest = {}
    for slot, key in zip(slots, index["successor"][slots].tolist(), strict=True):
        following = index.slots.get(key) if key else None
        while following is not None:
            if candidates.visible[following]:
                latest[slot] = following
            following = index.slots.get(int(index["successor"][following]))
    return latest


def _corrections(candidates: Candidates, current: Current, slots: list[int]) -> dict[int, int]:
    """A message of several statements may have been found for another of them, so it has none."""
    found = {}
    for slot, positions in current.of_slots(slots).items():
        is_sure = current.statements["lasting"][positions] >= 0.5
        later = current.later(positions[int(is_sure.argmax())]) if is_sure.sum() <= 1 else {}
        likely = [
            int(current.slots[new])
            for new, chance in later.items()
            if chance >= (CORRECTS if current.statements["change"][new] >= 0.5 else CORRECTS_UNTOLD)
        ]
        if likely and candidates.allowed[likely[0]]:
            found[slot] = likely[0]
    return found


def _turns_before(candidates: Candidates, slots: list[int]) -> dict[int, int]:
    before = {slot: int(candidates.index["before"][slot]) for slot in slots}
    return {
        slot: earlier for slot, earlier in before.items() if earlier != NONE and candidates.visible[earlier]
    }


def _distinct(slots: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(slots))
