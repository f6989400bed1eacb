"""Feedback: turn it into links from a question to memories, keep a log of them, and undo them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fieldmem_core.errors import BusyError, InputError, ModelError, NotFoundError
from fieldmem_core.feedback import corrected, excerpts, links
from fieldmem_core.feedback.links import link
from fieldmem_core.index.repairs import QuestionKey
from fieldmem_core.lessons import utility
from fieldmem_core.memories import read, receipts, states
from fieldmem_core.recall import candidates
from fieldmem_core.recall.pipeline import search
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.stages import same_question
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Snapshot, Transaction
from fieldmem_core.store.tables import adjustments, repairs
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.store.tables.repairs import Action, RepairLink, RepairRow
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import listed, references
from fieldmem_core.values.arrays import Floats, to_bytes
from fieldmem_core.values.receipt import Receipt
from fieldmem_core.values.records import Repair

_USUAL_K = 10
# A memory gets one link of each concern.
_CONCERNS = {
    Action.EXPAND: "rank",
    Action.PRUNE: "rank",
    Action.SPLIT: "shape",
    Action.JOIN: "shape",
    Action.FAILED: "history",
}


@dataclass(frozen=True, kw_only=True)
class Feedback:
    """The arguments of `Space.feedback`, and what a thread or `solve` adds."""

    question: str = ""
    helpful: object = ()
    harmful: object = ()
    passed: bool | None = None
    text: str | None = None
    shown: object = None
    receipt: Receipt | None = None
    now: checks.When | None = None
    mark: bytes | None = None
    """What a retry is known by. See `marked`."""
    reweigh: bool = True
    """It also counts as an outcome for the lessons among the memories."""
    exchange: Sequence[int] = ()
    """The record in which the question was asked, and then the replies. They are no answer to find."""


class _Asked(NamedTuple):
    topic: str
    vector: Floats
    key: QuestionKey
    failed: list[set[int]]
    """The sets of records that were not enough for this question before."""


class _Shown(NamedTuple):
    rows: list[RecordRow]
    used: list[RecordRow]
    """Those of them that were likely enough to have mattered."""


def marked(space: SpaceHandle, feedback: Feedback, idempotency_key: str | None, *turn: object) -> Feedback:
    """With a digest of the key and of what is said, so that other feedback under the same key is not lost.

    `turn` is what the caller named a turn by, if it gave no question.
    """
    if idempotency_key is None:
        return feedback
    # As lists, since the caller's may be generators.
    helpful = listed(feedback.helpful, "helpful", checks.MAX_K)
    harmful = listed(feedback.harmful, "harmful", checks.MAX_K)
    named = [references(each, "feedback", space.name) for each in (helpful, harmful)]
    said = repr((feedback.question, feedback.passed, feedback.text, named, turn))
    mark = space.store.database.digest(checks.name(idempotency_key, "idempotency_key"), said)
    return replace(feedback, helpful=helpful, harmful=harmful, mark=mark)


def give(space: SpaceHandle, feedback: Feedback) -> Repair:
    feedback = _checked(space, feedback)
    if feedback.mark:  # before the ids are looked up, whose memories may have gone since
        with space.read() as snapshot:
            if earlier := _already_given(snapshot, feedback):
                return earlier
    request = Request(
        feedback.question, _USUAL_K, space.settings.ranking, feedback.now, exclude=feedback.exchange
    )
    helpful = read.named(space, feedback.helpful, "helpful")
    harmful = read.named(space, feedback.harmful, "harmful")
    if both := {row.key for row in helpful} & {row.key for row in harmful}:
        raise InputError(
            f"{next(row.id for row in helpful if row.key in both)!r} is both helpful and harmful."
        )
    if not (helpful or harmful or feedback.text) and feedback.passed is None:
        raise InputError("feedback needs helpful or harmful memories of this space, passed, or text.")
    asked = _read_question(space, request)

    made = [link(row, Action.EXPAND, 1 / len(helpful)) for row in helpful]
    made += [link(row, Action.PRUNE) for row in harmful]
    made += [link(row, Action.JOIN) for row in helpful if excerpts.is_bare(row.text)]
    rewards = {1.0: helpful, 0.0: harmful}
    is_guess = False
    if feedback.text or not made:
        shown = _shown(space, request, feedback)
        if not made and feedback.passed is not None:
            rewards = {float(feedback.passed): shown.used}
        if feedback.text and not feedback.passed:
            made += links.from_text(space, request, feedback.text, shown.rows)
        if not made and feedback.passed:
            made = links.confirm(space, request, shown.rows)
        elif not made and feedback.passed is False:
            made = links.guess(space, request, shown.rows, asked.failed)
            is_guess = True
    if feedback.passed is False:  # or the next try would be shown the failed reply
        made += [link(row, Action.PRUNE) for row in links.rows_of(space, feedback.exchange[1:])]
    # What the caller named comes first, and stands.
    made = list({(each.record, _CONCERNS[each.action]): each for each in reversed(made)}.values())
    return _store(space, feedback, asked, made, is_guess, rewards if feedback.reweigh else {})


def of_reaction(
    space: SpaceHandle,
    question: RecordRow,
    exchange: Sequence[int],
    correction: RecordRow,
    change: Callable[[Transaction], list[RepairLink]],
) -> Repair:
    """The question gets the user's correction from now on, in place of its replies.

    `change` makes what else follows from it, in the same transaction, and gives the links that undo that.
    """
    feedback = Feedback(question=question.text, passed=False, exchange=exchange)
    asked = _read_question(space, Request(question.text, _USUAL_K, space.settings.ranking))
    made = [
        link(correction, Action.EXPAND, 1),
        link(correction, Action.JOIN),
        link(correction, Action.REACTION),
    ]
    made += [link(row, Action.PRUNE) for row in links.rows_of(space, exchange[1:])]
    return _store(space, feedback, asked, made, False, {}, change)


def listing(space: SpaceHandle, limit: int | None) -> list[Repair]:
    with space.read() as snapshot:
        return _to_repairs(snapshot, repairs.latest(snapshot.db, snapshot.key, limit))


def undo(space: SpaceHandle, id: str) -> None:
    key = checks.serial(id, "repair")
    with space.write() as tx:
        was_undone = any(row.undone for row in repairs.by_key(tx.db, [key]))
        if not repairs.undo(tx.db, tx.row, key):
            raise NotFoundError(f"There is no repair with the id {id!r} in this space.")
        utility.take_back(tx, adjustments.latest(tx.db, tx.key, repair=key))
        if not was_undone:
            for lesson in _reverse(tx, key):
                states.archive(tx, lesson)


def remove(tx: Transaction, key: int) -> list[RecordRow]:
    """What it replaced stands again, since nothing could undo that later. Gives the lessons it taught."""
    lessons = _reverse(tx, key) if any(not row.undone for row in repairs.by_key(tx.db, [key])) else []
    repairs.remove(tx.db, tx.row, [key])
    return lessons


def withdraw(space: SpaceHandle, made: Sequence[Repair]) -> None:
    """Remove repairs without a trace."""
    if made:
        with space.write(create=False) as tx:
            repairs.remove(tx.db, tx.row, [checks.serial(repair.id, "repair") for repair in made])


def _reverse(tx: Transaction, key: int) -> list[RecordRow]:
    """Bring back what a repair replaced. Gives the lessons that it taught."""
    made = [each for each, _ in repairs.links_of(tx.db, [key])[key]]
    corrected.bring_back(tx, made)
    return list(tx.by_key([each.record for each in made if each.action is Action.TEACH]).values())


def _checked(space: SpaceHandle, feedback: Feedback) -> Feedback:
    """As it may be stored, and with the receipt that this process kept if the caller passed none."""
    redact = space.store.redact
    question = checks.text(feedback.question, "The question")
    if feedback.passed is not None:
        checks.flag(feedback.passed, "passed")
    text = redact(feedback.text)
    if text is not None:
        checks.text(text, "The feedback's text", checks.MAX_NOTE)
    issued = receipts.kept(space, question)  # by the question as it was asked, unredacted
    receipt = feedback.receipt or (issued.receipt if issued and issued.receipt.shown else None)
    return replace(
        feedback, question=checks.text(redact(question), "The question"), text=text, receipt=receipt
    )


def _read_question(space: SpaceHandle, request: Request) -> _Asked:
    failures: list[ModelError] = []
    with candidates.find(
        space, replace(request, filters={"deep": True}, exclude=()), failures, space.name
    ) as found:
        if failures:
            raise failures[0]
        if found is None:
            raise NotFoundError("This space holds no memories that feedback could be about.")
        like = same_question.like_repairs(found)
        key = same_question.question_key(found)
    guesses = [repair for repair, chance in like if repair.guess and chance >= same_question.SAME]
    failed = [{each.record for each in repair.links if each.action is Action.FAILED} for repair in guesses]
    topic = found.embedded_text
    return _Asked(topic, space.store.embed_queue.question(space.name, topic), key, failed)


def _shown(space: SpaceHandle, request: Request, feedback: Feedback) -> _Shown:
    """What the caller says was shown; else what the receipt says; else what a recall gives now."""
    receipt = feedback.receipt
    if feedback.shown is not None:
        rows = read.named(space, feedback.shown, "shown")[: checks.MAX_SHOWN]
        unused = set(receipt.shown) - set(receipt.used) if receipt else set()
        return _Shown(rows, [row for row in rows if row.id not in unused])
    if receipt:
        with space.read() as snapshot:
            rows = list(snapshot.by_id(receipt.shown[: checks.MAX_SHOWN]).values())
        return _Shown(rows, [row for row in rows if row.id in receipt.used])
    confidence = {hit._key: hit.confidence for hit in search(space, replace(request, intent=None))}
    rows = links.rows_of(space, list(confidence))
    return _Shown(rows, [row for row in rows if confidence[row.key] >= receipts.USED])


def _store(
    space: SpaceHandle,
    feedback: Feedback,
    asked: _Asked,
    made: Sequence[RepairLink],
    is_guess: bool,
    rewards: dict[float, list[RecordRow]],
    change: Callable[[Transaction], list[RepairLink]] = lambda _: [],
) -> Repair:
    with space.write(feedback.now) as tx:
        if earlier := _already_given(tx, feedback):  # the first try was still under way
            return earlier
        needed = {each.record for each in made}.union(feedback.exchange[:1])
        if len(tx.by_key(needed)) < len(needed):
            raise BusyError("A memory was forgotten while the feedback was being worked out. Try again.")
        row = RepairRow(
            at=tx.now,
            question=feedback.question,
            topic=asked.topic,
            wording=asked.key.to_json(),
            note=feedback.text,
            passed=feedback.passed,
            guess=is_guess,
            origin=next(iter(feedback.exchange), None),
            horizon=repairs.newest_record(tx.db),
            vector=to_bytes(asked.vector),
        )
        row = repairs.add(tx.db, tx.row, row, [*made, *change(tx)], feedback.mark)
        for reward, memories in rewards.items():
            utility.credit(tx, [memory for memory in memories if memory.weight], reward, repair=row.key)
        return _to_repairs(tx, [row])[0]


def _already_given(snapshot: Snapshot, feedback: Feedback) -> Repair | None:
    rows = repairs.with_mark(snapshot.db, snapshot.key, feedback.mark) if feedback.mark else []
    return _to_repairs(snapshot, rows)[0] if rows else None


def _to_repairs(snapshot: Snapshot, rows: Sequence[RepairRow]) -> list[Repair]:
    linked = repairs.links_of(snapshot.db, [row.key for row in rows])

    def ids(row: RepairRow, action: Action) -> list[str]:
        return [id for each, id in linked[row.key] if each.action is action]

    return [
        Repair(
            id=f"repair-{row.key}",
            at=checks.to_datetime(row.at),
            question=row.question,
            passed=row.passed,
            text=row.note,
            expanded=ids(row, Action.EXPAND),
            pruned=ids(row, Action.PRUNE),
            split=ids(row, Action.SPLIT),
            joined=ids(row, Action.JOIN),
            undone=row.undone,
            superseded=ids(row, Action.SUPERSEDE) + ids(row, Action.DISMISS),
            lessons=ids(row, Action.TEACH),
        )
        for row in rows
    ]
