"""A short reply such as "the second one" and the turn that it answers are shown together."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from fieldmem_core.index.sittings import NONE
from fieldmem_core.models import intent
from fieldmem_core.recall.candidates import Candidates
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.text import truncate
from fieldmem_core.values.records import Hit

_SHORT = 0.62  # the trait for the length of ten words
_LEANS_BACK = 0.5
_MOST_HITS = 8  # the best, whose neighbours are looked at
_OPTIONS_CHARACTERS = 600


def partners(candidates: Candidates, slots: Sequence[int], pruned: Collection[int]) -> dict[int, Hit]:
    """By the key of a recalled turn, the other half of its exchange, if it is in one."""
    index = candidates.index
    pairs = []
    for slot in slots[:_MOST_HITS]:
        offer, reply = (
            (slot, int(index["after"][slot])) if index["reply"][slot] else (int(index["before"][slot]), slot)
        )
        if any(each == NONE or each in pruned or not candidates.allowed[each] for each in (offer, reply)):
            continue
        if (
            index["reply"][offer]
            and index["person"][reply]
            and index.traits.values["length"][reply] <= _SHORT
        ):
            pairs.append((slot, offer, reply))
    keys = {slot: int(index["key"][slot]) for _, *both in pairs for slot in both}
    rows = candidates.view.by_key(list(keys.values())) if pairs else {}
    found = {}
    for slot, offer, reply in pairs:
        answer = rows[keys[reply]].text
        is_shrug = intent.read(rows[keys[offer]].text, by_assistant=True).unknown >= _LEANS_BACK
        if not is_shrug and not answer.endswith("?") and intent.read(answer).follow >= _LEANS_BACK:
            origin = index["origin"][slot]
            space = index.sources[origin - 1].name if origin else candidates.view.name
            found[keys[slot]] = _hit(
                rows[keys[reply if slot == offer else offer]], space, rows[keys[slot]].id
            )
    return found


def together(hit: Hit, partner: Hit | None) -> Hit:
    """The options are shown whole, up to a limit, since the reply may mean any of them."""
    if partner is None or hit._statements:
        return hit
    excerpt = max(hit.excerpt, truncate.shorten(hit.text, _OPTIONS_CHARACTERS), key=len)
    return replace(hit, excerpt=excerpt, _later=(*hit._later, partner))


def _hit(row: RecordRow, space: str, via: str) -> Hit:
    return Hit(
        **row.public_fields(space),
        score=0,
        confidence=0,
        why=f"the other half of an exchange with {via}",
        via=via,
        excerpt=truncate.shorten(row.text, _OPTIONS_CHARACTERS),
        _key=row.key,
    )
