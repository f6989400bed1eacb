"""The stored fact that a user's correction is about: finding it, replacing it, and bringing it back."""

import re
from collections.abc import Iterator, Sequence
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
_CLAUSE_END = re.compile(r"[,;\n]|(?<!\b[A-Z][a-z])[.!?] |\b(?:and|but|so|since|because)\b")
_DENIAL = re.compile(
    r"\b(?:not|never|no longer|any ?more|wrong|old|used to|was|left)\b|n['’]?t\b", re.IGNORECASE
)
_CLEARLY = 1.25  # times the runner-up's score
_MOST_UNSAID = 5  # words of a sentence that the exchange lacks; with more, it may well hold another fact


class Fact(NamedTuple):
    row: RecordRow
    place: int | None
    """The start of its sentence, unless the fact is all that the record says."""


class _Dispute(NamedTuple):
    """As search terms."""

    asked: frozenset[int]
    replied: frozenset[int]
    disputed: frozenset[int]
    """What the clauses that the correction is about add to the question."""
    objected: frozenset[int]
    denies: bool


class _Suspect(NamedTuple):
    score: int
    given: frozenset[int]
    """What it gave the reply."""
    shared: frozenset[int]
    """What it has in common with the reply or the question."""
    fact: Fact | None
    """None if the sentence holds another fact too, which must not go with it."""


def find(
    space: SpaceHandle, question: RecordRow, reply: RecordRow, correction: RecordRow, fed: Sequence[RecordRow]
) -> list[Fact]:
    """Each telling of the one fact that clearly gave the reply what the user objects to."""
    query = f"{question.text} {reply.text}"
    hits = search(
        space,
        Request(query, _CANDIDATES, "hybrid", by_keyword=True, rerank=False, own_only=True, procedures=False),
    )
    with space.read() as snapshot:
        found = snapshot.by_key([*(row.key for row in fed), *(hit._key for hit in hits)])
    dispute = _dispute(question.text, reply.text, correction.text)
    rows = [row for row in found.values() if _may_be_corrected(row, question, correction)]
    suspects = sorted(
        (each for row in rows for each in _suspects(row, dispute)), key=lambda each: -each.score
    )
    if not suspects:
        return []
    best = suspects[0]
    # The same fact told twice is no rival. Another one that the reply used is.
    rival = next((each.score for each in suspects if each.given.isdisjoint(best.given)), 0)
    if best.score < _CLEARLY * rival:
        return []
    tellings = [each.fact for each in suspects if each.fact and each.shared >= best.shared]
    return list({fact.row.key: fact for fact in reversed(tellings)}.values())


def overrules(new: RecordRow, old: RecordRow) -> bool:
    """Whether a second correction names something else than the first, and does not just add to it."""
    named, named_before = (
        words.particular | words.numbers for words in map(Telling.of, (new.text, old.text))
    )
    return bool(named - named_before and named_before - named)


def replace(tx: Transaction, facts: Sequence[Fact], correction: RecordRow) -> list[RepairLink]:
    """What was derived from the facts stays, so that this can be undone."""
    made = []
    for row, place in facts:
        if not tx.unchanged([row]):
            continue
        provenance.add_sources(tx, correction, Sources(saw_private=row.private))
        if place is None:
            tx.change([row], successor=correction.key, superseded=True)
            made.append(link(row, Action.SUPERSEDE))
        else:
            _set_dismissed(tx, row.key, place, True)
            made.append(link(row, Action.DISMISS)._replace(start=place))
    return made


def bring_back(tx: Transaction, links: Sequence[RepairLink]) -> None:
    corrections = {each.record for each in links if each.action is Action.REACTION}
    rows = tx.by_key([each.record for each in links])
    for each in links:
        if each.action is Action.SUPERSEDE and rows[each.record].successor in corrections:
            tx.change([rows[each.record]], successor=None, superseded=False)
        elif each.action is Action.DISMISS:
            _set_dismissed(tx, each.record, each.start, False)


def _dispute(question: str, reply: str, correction: str) -> _Dispute:
    asked, objected = terms_in(question), terms_in(correction)
    clauses = [terms_in(clause) for clause in _CLAUSE_END.split(reply)]
    most = max(len(clause & objected) for clause in clauses)
    disputed = frozenset[int]().union(*(clause for clause in clauses if len(clause & objected) == most))
    return _Dispute(asked, terms_in(reply), disputed - asked, objected, bool(_DENIAL.search(correction)))


def _suspects(row: RecordRow, dispute: _Dispute) -> Iterator[_Suspect]:
    asked, replied, disputed, objected, denies = dispute
    spans = [span for span in own_words.sentences(row.text) if terms_in(row.text[slice(*span)])]
    for span in spans:
        sentence = row.text[slice(*span)]
        words = Telling.of(sentence)
        given = words.all & disputed
        shared = words.all & (asked | replied)
        if not given or len(shared) < 2 or sentence.endswith("?"):
            continue
        is_on_topic = bool(words.all & (asked | objected)) or disputed <= words.all
        is_restated = bool((words.all & objected) - shared) or (given <= objected and not denies)
        if not is_on_topic or is_restated:
            continue
        score = (
            len(shared) + 2 * len(given & (words.particular | words.numbers)) + 2 * len(words.all & objected)
        )
        unsaid = words.all - shared
        is_whole = len(spans) == 1 and len(unsaid) <= _MOST_UNSAID
        fact = None if _joins_facts(sentence, unsaid) else Fact(row, None if is_whole else span.start)
        yield _Suspect(score, given, shared, fact)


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
