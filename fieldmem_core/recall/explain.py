"""Turn ranked slots into hits that explain themselves."""

from collections.abc import Sequence

from fieldmem_core.index.cache import View
from fieldmem_core.index.sittings import NONE
from fieldmem_core.recall.match import Match, Ranked
from fieldmem_core.recall.stages import corrections as rivals
from fieldmem_core.store.tables import records
from fieldmem_core.store.tables.repairs import SPLIT, Link
from fieldmem_core.text import terms
from fieldmem_core.text.chunks import chunks
from fieldmem_core.values.arrays import Floats
from fieldmem_core.values.records import Hit

_LEAD_IN = 300  # characters


def make_hits(
    view: View, space: str, match: Match, ranked: Sequence[Ranked], confidences: Floats
) -> list[Hit]:
    slots = [each.slot for each in ranked] + [each.via for each in ranked if each.via is not None]
    before = {each.slot: _turn_before(match, each.slot) for each in ranked if each.shape}
    slots += [slot for slot in before.values() if slot is not None]
    keys = dict(zip(slots, match.index["key"][slots].tolist(), strict=True))
    rows = records.by_key(view.db, list(keys.values()))
    hits = []
    for (slot, score, share, via, edge, helped, shape), confidence in zip(
        ranked, confidences.tolist(), strict=True
    ):
        fields = records.fields(records.as_mapping(rows[keys[slot]]), space)
        if origin := match.index["origin"][slot]:
            source = match.index.sources[origin - 1]
            fields["space"], helped = source.name, (*helped, f"from {source.name}, trusted {source.trust:g}")
        if fields["superseded_by"] and rivals.successor(match, slot) is None:
            fields["superseded_by"] = None  # not yet at the time asked about, or by nothing that may be seen
        via_id = None if via is None else rows[keys[via]].id
        shown = excerpt(fields["text"], match, slot)
        if shape and shape.action == SPLIT:
            shown, helped = _passage(fields["text"], shape), (*helped, "cut to the part that was wanted")
        elif shape and (earlier := before[slot]) is not None:
            shown, helped = _joined(rows[keys[earlier]], shown), (*helped, "joined to the turn before it")
        own = "; ".join((_own_match(match, slot), *helped))
        hit = Hit(
            **fields,
            score=score,
            confidence=confidence,
            why=f"own match: {own}" if via_id is None else f"lit by {via_id}, {edge}; own match: {own}",
            via=via_id,
            _key=keys[slot],
            _share=share,
            excerpt=shown,
        )
        hits.append(hit)
    return hits


def _turn_before(match: Match, slot: int) -> int | None:
    before = int(match.index["before"][slot])
    return before if before != NONE and match.visible[before] else None


def _passage(text: str, split: Link) -> str:
    return "… " * (split.start > 0) + text[split.start : split.stop] + " …" * bool(text[split.stop :].strip())


def _joined(before: records.Row, text: str) -> str:
    lead_in = "…" * (len(before.text) > _LEAD_IN) + before.text[-_LEAD_IN:]
    return f"(After {before.speaker or before.role or 'the turn before'}: {lead_in}) {text}"


def _own_match(match: Match, slot: int) -> str:
    if match.meaning is None:
        parts = ["by keyword only, as the embedder is failing or behind"]
    elif match.index["embedded"][slot]:
        parts = [
            f"cosine {match.meaning.cosine[slot]:.2f}" if match.meaning.known[slot] else "far in meaning"
        ]
    else:
        parts = ["by keyword only, as it is not embedded yet"]
    if match.keywords.bm25[slot] > 0:
        held = set(match.index.postings.terms_of(slot)[0].tolist())
        parts.append(
            "words "
            + ", ".join(list({word: 0 for term, word in match.question.words.items() if term in held})[:8])
        )
    return "; ".join(parts)


def excerpt(text: str, match: Match, slot: int) -> str:
    if len(pieces := chunks(text)) == 1:
        return text
    nearest = match.meaning.best_chunk(slot) if match.meaning else 0
    best = nearest
    if match.keywords.bm25[slot] > 0:
        asked = set(match.question.words)
        shared = [len(asked.intersection(map(terms.word_term, terms.keywords(piece)))) for piece in pieces]
        best = max(range(len(pieces)), key=lambda i: shared[i] + 0.5 * (i == nearest))
    return ("… " if best else "") + pieces[best] + (" …" if best < len(pieces) - 1 else "")
