"""What is said of a turn after it is stored: feedback, and its case."""

from dataclasses import replace
from functools import partial

from fieldmem_core.conversation import kept
from fieldmem_core.conversation.log import TurnLog
from fieldmem_core.errors import NotFoundError
from fieldmem_core.feedback import repairs
from fieldmem_core.feedback.repairs import Feedback
from fieldmem_core.lessons import casebook
from fieldmem_core.runtime.transactions import Snapshot
from fieldmem_core.skills import episodes
from fieldmem_core.store.tables import cases, links, turns
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.values.cases import Case
from fieldmem_core.values.receipt import Receipt
from fieldmem_core.values.records import Repair


def feedback(log: TurnLog, given: Feedback, reply: str | None) -> Repair:
    """`given` lacks the question. Without a receipt, what was shown is read from the replies' links."""
    with log.space.read() as snapshot:
        said = turns.exchange(snapshot.db, log.key, _named_turn(snapshot, log, reply, given.receipt))
        if not said:
            raise NotFoundError(f"The thread {log.thread!r} has no finished turn to give feedback on.")
        question = snapshot.by_key(said)[said[0]]
        fed = snapshot.by_key(links.sources(snapshot.db, said[1:], LinkKind.FED))
        made_from_question = links.descendants(snapshot.db, said[:1], [LinkKind.WRITTEN_FROM])
    shown = None if given.receipt else [row.id for row in fed.values() if row.space == question.space]
    repair = repairs.give(
        log.space, replace(given, question=question.text, shown=shown, exchange=tuple(said))
    )
    if repair.question != question.text and given.mark:  # a retry, which a later turn has overtaken
        return repair
    if given.passed is not None and made_from_question:
        with log.space.write(create=False) as tx:
            for row in tx.by_key(made_from_question).values():
                if row.is_episode:
                    episodes.end(tx, row, given.passed, given.text)
                    log.note_something_to_learn(tx)
    if given.passed is not None:
        with log.space.write(create=False) as tx:
            casebook.note_verdict(tx, said[-1], given.passed)
    return repair


def _named_turn(snapshot: Snapshot, log: TurnLog, reply: str | None, receipt: Receipt | None) -> int | None:
    """None for the last one."""
    if reply is not None:
        row = snapshot.require(reply)
        turn = turns.of_record(snapshot.db, log.key, row.key) if row.is_assistant else None
        if turn is None:
            raise NotFoundError(f"The memory {reply!r} is no reply in the thread {log.thread!r}.")
        return turn
    if receipt and receipt._asked:
        return turns.end_of_turn(snapshot.db, log.key, bytes.fromhex(receipt._asked[0]), receipt._asked[1])
    return None


def add_case(log: TurnLog, case: Case) -> None:
    """Once for each turn."""
    case = casebook.checked(log.space, case, refusing=False)
    case = casebook.changed(case, partial(kept.of_value, settings=log.space.settings))
    with log.space.write(create=False) as tx:
        said = turns.exchange(tx.db, log.key)
        if len(said) > 1 and not cases.of_reply(tx.db, said[-1]):
            cases.add(tx.db, tx.key, case, asked=said[0], reply=said[-1])
