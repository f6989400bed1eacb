"""Feedback on a thread's last turn."""

from dataclasses import replace

from fieldmem_core.conversation.log import TurnLog
from fieldmem_core.errors import NotFoundError
from fieldmem_core.feedback import repairs as repairing
from fieldmem_core.feedback.repairs import Feedback
from fieldmem_core.skills import episodes
from fieldmem_core.store.tables import records, spaces, turns
from fieldmem_core.values import checks
from fieldmem_core.values.records import Repair


def feedback(thread: TurnLog, given: Feedback) -> Repair:
    """`given` lacks the question, and what was shown for it."""
    engine, space = thread.engine, thread.space
    with engine.database.read() as db:
        if not (said := turns.last_exchange(db, thread.key)):
            raise NotFoundError(f"The thread {thread.thread!r} has no finished turn to give feedback on.")
        rows = records.by_key(db, said)
        fed = records.by_key(db, records.linked_to(db, said[1:], records.FED))
        made = records.by_key(db, list(records.descendants(db, said[:1], [records.SEEN])))
    question = rows[said[0]]
    shown = [row.id for row in fed.values() if row.space == question.space]
    turn = replace(given, question=question.text, shown=shown, origin=question.key, spoken=tuple(said))
    repair = repairing.give(engine, space, turn)
    if given.passed is not None:
        with engine.database.write() as db:
            for row in filter(episodes.is_episode, records.by_key(db, list(made)).values()):
                outcome = given.text and checks.text(given.text)
                episodes.end(engine, db, spaces.advance(db, space), row, given.passed, outcome)
        engine.written()
    return repair
