"""The replies and episodes that used a memory. Having been shown it is not enough."""

from collections import Counter
from collections.abc import Mapping

from fieldmem_core.runtime.transactions import Snapshot
from fieldmem_core.store.tables import links, records, turns
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.text.telling import Telling, terms_in

_EVERYDAY = 3  # other memories that have a word; from then on it proves nothing even with the memory in view


def of(snapshot: Snapshot, memories: Mapping[int, RecordRow]) -> list[RecordRow]:
    """Oldest first. A reply that used one of those replies is among them."""
    db = snapshot.db
    shown_to = links.targets(db, list(memories), LinkKind.FED)
    # An episode is linked only to what it was grounded in.
    episodes = {row.key for row in snapshot.by_key(shown_to).values() if row.is_episode}
    found = episodes | _repeating(snapshot, memories, shown_to)
    found |= links.descendants(db, [*memories, *found], [LinkKind.USED])
    return list(snapshot.by_key(sorted(found - memories.keys())).values())


def _repeating(snapshot: Snapshot, memories: Mapping[int, RecordRow], shown_to: set[int]) -> set[int]:
    """The keys of later replies that have a memory's telling words, and from nowhere else."""
    by_term: dict[int, list[tuple[int, Telling]]] = {}
    for row in memories.values():
        if not row.detail:
            telling = Telling.of(row.text)
            for term in telling.all:
                by_term.setdefault(term, []).append((row.key, telling))

    replies: dict[int, frozenset[int]] = {}
    told: dict[int, frozenset[int]] = {}
    for row in records.of_space(snapshot.db, snapshot.key):
        if row.key not in memories and not row.detail and (shared := terms_in(row.text) & by_term.keys()):
            if row.is_assistant:
                replies[row.key] = frozenset(shared)
            elif row.verified:
                told[row.key] = frozenset(shared)
    told_elsewhere = Counter(term for terms in told.values() for term in terms)
    everyday = {term for term, count in told_elsewhere.items() if count >= _EVERYDAY}

    questions = turns.questions_of(snapshot.db, list(replies))
    found = set()
    for reply, terms in replies.items():
        question = questions.get(reply, 0)
        said = terms - told.get(question, frozenset())
        known = everyday if reply in shown_to or question in memories else told_elsewhere
        earlier = [
            telling for term in said if term not in everyday for key, telling in by_term[term] if key < reply
        ]
        # A short number, as in "locker 41", tells only with the memory in view and beside a word of it.
        gives_a_number = reply in shown_to and any(
            said & telling.numbers - everyday and len(terms & telling.all) > 1 for telling in earlier
        )
        if gives_a_number or any(telling.given_away_by(said, known) for telling in earlier):
            found.add(reply)
    return found
