"""A message may be shown for its other sentences when one of them has been dismissed or corrected."""

from collections.abc import Sequence
from dataclasses import replace

from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables import statements
from fieldmem_core.text import own_words
from fieldmem_core.values.records import Hit

_MARK = "[no longer holds]"


def marked(space: SpaceHandle, hits: Sequence[Hit]) -> list[Hit]:
    passages = [hit._key for hit in hits if not hit._statements]
    if not passages:
        return list(hits)
    with space.read() as snapshot:
        dismissed = statements.dismissed_in(snapshot.db, passages)
    records = {record for record, _ in dismissed}
    return [_marked(hit, dismissed) if hit._key in records else hit for hit in hits]


def _marked(hit: Hit, dismissed: set[tuple[int, int]]) -> Hit:
    excerpt = hit.excerpt
    for start, stop in own_words.sentences(hit.text):
        if (hit._key, start) in dismissed:
            sentence = hit.text[start:stop]
            excerpt = excerpt.replace(sentence, f"{sentence} {_MARK}", 1)
    return replace(hit, excerpt=excerpt)
