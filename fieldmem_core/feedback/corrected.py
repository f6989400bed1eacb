"""The stored fact that a user's correction is about: finding it, replacing it, and bringing it back."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fieldmem_core.feedback.links import link
from fieldmem_core.memories import provenance
from fieldmem_core.memories.provenance import Sources
from fieldmem_core.recall.pipeline import search
from fieldmem_core.recall.request import Request
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.store.tables import statements
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.store.tables.repairs import Action, RepairLink
from fieldmem_core.store.tables.statements import Mark
from fieldmem_core.text import own_words
from fieldmem_core.text.telling import Telling, terms_in

_CANDIDATES = 12  # by keyword. The reply may rest on the profile or on an earlier turn, which are not linked
_CLAUSE_END = re.compile(r"[,;]|\b(?:and|but)\b")
_CLEARLY = 1.25  # times the runner-up's score
_MOST_UNSAID = 5  # words of a sentence that the exchange lacks; with more, it may well hold another fact


class Fact(NamedTuple):
    row: RecordRow
    place: int | None
    """The start of its sentence, unless the fact is all that the record says."""


def find(
    space: SpaceHandle, question: RecordRow, reply: RecordRow, correction: RecordRow, fed: Sequence[RecordRow]
) -> Fact | None:
    """None unless one sentence clearly gave the reply something that the question had not."""
    query = f"{question.text} {reply.text}"
    hits = search(
        space,
        Request(query, _CANDIDATES, "hybrid", by_keyword=True, rerank=False, own_only=True, procedures=False),
    )
    with space.read() as snapshot:
        found = snapshot.by_key([*(row.key for row in fed), *(hit._key for hit in hits)])
    rows = [row for row in found.values() if _may_be_corrected(row, question, correction)]
    asked = terms_in(question.text)
    told = terms_in(reply.text) - asked
    objected = terms_in(correction.text)
    scored = []
    for row in rows:
        spans = own_words.sentences(row.text)
        for span in spans:
            words = Telling.of(row.text[slice(*span)])
            given = words.all & told
            shared = words.all & (asked | told)
            if given and len(shared) > 1 and not row.text[slice(*span)].endswith("?"):
                particular = given & (words.particular | words.numbers)
                score = len(shared) + 2 * len(particular) + 2 * len(words.all & objected)
                unsaid = terms_in(row.text) - shared - objected
                is_whole = (
                    len(spans) == 1 and len(unsaid) <= _MOST_UNSAID and not _joins_facts(row.text, unsaid)
                )
                scored.append((score, given, Fact(row, None if is_whole else span.start)))
    scored.sort(key=lambda each: (-each[0], -each[2].row.key))
    if not scored:
        return None
    score, given, fact = scored[0]
    # The same fact told twice is no rival. Another one that the reply used is.
    rival = next((other for other, its, _ in scored[1:] if its.isdisjoint(given)), 0)
    return fact if score >= _CLEARLY * rival else None


def replace(tx: Transaction, fact: Fact | None, correction: RecordRow) -> list[RepairLink]:
    """What was derived from the fact stays, so that this can be undone."""
    if fact is None or not tx.unchanged([fact.row]):
        return []
    provenance.add_sources(tx, correction, Sources(saw_private=fact.row.private))
    if fact.place is None:
        tx.change([fact.row], successor=correction.key, superseded=True)
        return [link(fact.row, Action.SUPERSEDE)]
    _set_dismissed(tx, fact.row.key, fact.place, True)
    return [link(fact.row, Action.DISMISS)._replace(start=fact.place)]


def bring_back(tx: Transaction, links: Sequence[RepairLink]) -> None:
    corrections = {each.record for each in links if each.action is Action.EXPAND}
    rows = tx.by_key([each.record for each in links])
    for each in links:
        if each.action is Action.SUPERSEDE and rows[each.record].successor in corrections:
            tx.change([rows[each.record]], successor=None, superseded=False)
        elif each.action is Action.DISMISS:
            _set_dismissed(tx, each.record, each.start, False)


def _may_be_corrected(row: RecordRow, question: RecordRow, correction: RecordRow) -> bool:
    is_an_echo = row.is_assistant and row.thread is not None
    is_anothers = row.speaker is not None and row.speaker != correction.speaker
    is_earlier = (row.at, row.key) < (question.at, question.key)
    stands = not (row.archived or row.successor or row.weight or row.detail)
    return row.space == question.space and is_earlier and stands and not (is_an_echo or is_anothers)


def _joins_facts(text: str, unsaid: frozenset[int]) -> bool:
    """It has a further clause that the exchange did not touch."""
    clauses = [terms_in(clause) for clause in _CLAUSE_END.split(text)]
    return any(len(clause) > 1 and clause <= unsaid for clause in clauses)


def _set_dismissed(tx: Transaction, record: int, place: int, dismissed: bool) -> None:
    new = Mark(record, place)
    old = next((mark for mark in statements.marks(tx.db, tx.key) if mark[:2] == new[:2]), new)
    statements.set_mark(tx.db, tx.row, old._replace(dismissed=dismissed))
