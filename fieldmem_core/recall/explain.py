"""Turn a ranking into hits that explain themselves."""

from collections.abc import Sequence

from fieldmem_core.recall.query.question import Question
from fieldmem_core.recall.shortlist import Listed, Ranked, Shortlist
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.store.tables.repairs import Action
from fieldmem_core.text import terms
from fieldmem_core.text.chunks import chunks
from fieldmem_core.text.truncate import shorten
from fieldmem_core.values.records import Hit

_LEAD_IN = 300  # characters of the turn before
_ENDING = 600  # characters of a turn from the end of a sitting
_NAMED_WORDS = 8


def make_hits(shortlist: Shortlist, space: str, ranked: Sequence[Ranked]) -> list[Hit]:
    return [_hit(shortlist, space, place) for place in ranked]


def excerpt(memory: Listed, question: Question) -> str:
    """The chunk that shares most words with the question or, of equals, the one nearest in meaning."""
    pieces = chunks(memory.row.text)
    if len(pieces) == 1:
        return memory.row.text
    best = memory.nearest_chunk
    if memory.keyword_score > 0:
        asked = set(question.words)
        shared = [len(asked.intersection(map(terms.word_term, terms.keywords(piece)))) for piece in pieces]
        best = max(range(len(pieces)), key=lambda i: (shared[i], i == memory.nearest_chunk))
    return _with_ellipses(pieces[best], cut_before=best > 0, cut_after=best < len(pieces) - 1)


def _hit(shortlist: Shortlist, space: str, place: Ranked) -> Hit:
    memory = shortlist.memories[place.slot]
    text = memory.row.text
    fields = memory.row.public_fields(memory.source.name if memory.source else space)
    if memory.replaced_by is None:
        fields["superseded_by"] = None  # not yet at the time asked about, or by nothing that may be seen
    reasons = [*_own_match(shortlist, memory), *place.helped]
    if memory.source:
        reasons.append(f"from {memory.source.name}, trusted {memory.source.trust:g}")
    shown = shorten(text, _ENDING) if place.is_ending else excerpt(memory, shortlist.question)
    if place.shape and place.shape.action is Action.SPLIT:
        start = place.shape.start
        stop = place.shape.stop
        shown = _with_ellipses(text[start:stop], cut_before=start > 0, cut_after=bool(text[stop:].strip()))
        reasons.append("cut to the part that was wanted")
    elif place.shape and memory.before:
        shown = _joined(memory.before, shown)
        reasons.append("joined to the turn before it")
    why = f"own match: {'; '.join(reasons)}"
    via = None
    if place.via is not None:
        via = shortlist.ids[place.via]
        why = f"lit by {via}, {place.edge}; {why}"
    return Hit(
        **fields,
        score=place.score,
        confidence=place.chance,
        why=why,
        via=via,
        excerpt=shown,
        _key=memory.row.key,
        _share=place.share,
        _nearness=_nearness(shortlist, memory),
        _may_answer=_may_answer(shortlist.question, memory),
        _is_shaped=place.is_ending or place.shape is not None,
    )


def _nearness(shortlist: Shortlist, memory: Listed) -> float:
    if memory.cosine is None or shortlist.floor is None:
        return 0
    return (memory.cosine - shortlist.floor) / (1 - shortlist.floor)


def _may_answer(question: Question, memory: Listed) -> bool:
    if question.task >= 0.5:
        return False
    return question.personal or 2 * len(question.words.keys() & memory.terms.tolist()) >= len(question.words)


def _own_match(shortlist: Shortlist, memory: Listed) -> list[str]:
    if shortlist.floor is None:
        parts = ["by keyword only, as the embedder is failing or behind"]
    elif not memory.embedded:
        parts = ["by keyword only, as it is not embedded yet"]
    elif memory.cosine is None:
        parts = ["far in meaning"]
    else:
        parts = [f"cosine {memory.cosine:.2f}"]
    if memory.keyword_score > 0:
        held = set(memory.terms.tolist())
        shared = dict.fromkeys(word for term, word in shortlist.question.words.items() if term in held)
        parts.append("words " + ", ".join(list(shared)[:_NAMED_WORDS]))
    return parts


def _with_ellipses(passage: str, *, cut_before: bool, cut_after: bool) -> str:
    if cut_before:
        passage = f"… {passage}"
    if cut_after:
        passage = f"{passage} …"
    return passage


def _joined(before: RecordRow, text: str) -> str:
    lead_in = before.text
    if len(lead_in) > _LEAD_IN:
        lead_in = f"…{lead_in[-_LEAD_IN:]}"
    return f"(After {before.speaker or before.role or 'the turn before'}: {lead_in}) {text}"
