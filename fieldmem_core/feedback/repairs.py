"""Feedback: turn it into links from a question to memories, keep a log of them, and undo them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection

from fieldmem_core.errors import BusyError, InputError, ModelError, NotFoundError
from fieldmem_core.feedback import excerpts as reshaping
from fieldmem_core.feedback import links as repair_links
from fieldmem_core.feedback.links import link
from fieldmem_core.index.repairs import QuestionKey
from fieldmem_core.lessons import utility as controlling
from fieldmem_core.memories.write import require
from fieldmem_core.recall.candidates import matched
from fieldmem_core.recall.pipeline import search
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.stages import same_question as likeness
from fieldmem_core.recall.stages.feedback import SAME
from fieldmem_core.runtime.open_store import USED, Engine
from fieldmem_core.store.tables import adjustments, couplings, records, repairs, spaces
from fieldmem_core.store.tables.records import Row
from fieldmem_core.store.tables.repairs import EXPAND, FAILED, JOIN, PRUNE, SPLIT
from fieldmem_core.values import checks
from fieldmem_core.values.arrays import Floats
from fieldmem_core.values.records import Adjustment, Record, Repair

_USUAL_K = 10
_CONCERNS = {EXPAND: "rank", PRUNE: "rank", SPLIT: "shape", JOIN: "shape", FAILED: "history"}


@dataclass(frozen=True)
class Feedback:
    question: str
    helpful: object = ()
    harmful: object = ()
    passed: bool | None = None
    text: str | None = None
    shown: object = None
    now: checks.When | None = None
    origin: int | None = None
    """The record in which the question was asked."""
    reweigh: bool = True
    """It also counts as an outcome for the lessons among the memories."""
    spoken: Sequence[int] = ()
    """That record and the replies to it, which are no answer to find."""


class _Asked(NamedTuple):
    topic: str
    vector: Floats
    wording: QuestionKey
    failed: list[set[int]]
    """The sets of records that were not enough for this question before."""


def give(engine: Engine, space: str, feedback: Feedback) -> Repair:
    feedback = replace(feedback, question=engine.redact(feedback.question), text=engine.redact(feedback.text))
    request = _checked(engine, feedback)
    helpful = _rows(engine, space, feedback.helpful, "helpful")
    harmful = _rows(engine, space, feedback.harmful, "harmful")
    if both := {row.key for row in helpful} & {row.key for row in harmful}:
        raise InputError(f"{next(r.id for r in helpful if r.key in both)!r} is both helpful and harmful.")
    if not (helpful or harmful or feedback.text) and feedback.passed is None:
        raise InputError("feedback needs helpful or harmful memories of this space, passed, or text.")
    asked, guess = _read(engine, space, request), False
    links = [link(row, EXPAND, 1 / len(helpful)) for row in helpful] + [link(r, PRUNE) for r in harmful]
    links += [link(row, JOIN) for row in helpful if reshaping.is_bare(row.text)]
    outcomes = {1.0: helpful, 0.0: harmful} if feedback.reweigh else {}
    if outcomes and not links and feedback.passed is not None:
        outcomes = {float(feedback.passed): _shown(engine, space, request, feedback.shown, USED)}
    if feedback.text or not links:
        shown = _shown(engine, space, request, feedback.shown)
        if feedback.text and not feedback.passed:
            links += repair_links.from_text(engine, space, request, feedback.text, shown)
        if not links and feedback.passed:
            links = repair_links.confirm(engine, space, request, shown)
        elif not links and feedback.passed is False:
            links, guess = repair_links.guess(engine, space, request, shown, asked.failed), True
    if feedback.passed is False:  # or the next try would be shown the failed reply
        links += [link(row, PRUNE) for row in repair_links.rows_of(engine, feedback.spoken[1:])]
    # What the caller named comes first, and stands.
    links = list({(each.record, _CONCERNS[each.action]): each for each in reversed(links)}.values())
    with engine.database.write(space) as db:
        row = spaces.advance(db, space)
        needed = {each.record for each in links} | ({feedback.origin} if feedback.origin else set())
        if len(records.by_key(db, list(needed))) < len(needed):
            raise BusyError("A memory was forgotten while the feedback was being worked out. Try again.")
        now = engine.now(row, feedback.now)
        values = {
            "at": now,
            "question": feedback.question,
            "note": feedback.text,
            "passed": feedback.passed,
            "guess": guess,
            "origin": feedback.origin,
            "topic": asked.topic,
            "vector": asked.vector.astype("<f4").tobytes(),
            "wording": asked.wording.to_json(),
        }
        key = repairs.add(db, row, values, links)
        for reward, rows in outcomes.items():
            controlling.observe(db, row, [each for each in rows if each.weight], reward, now, key)
        return _logged(db, repairs.by_key(db, [key]))[0]


def observe(engine: Engine, space: str, used: object, reward: object) -> list[Adjustment]:
    rows, value = (
        _rows(engine, space, used, "used"),
        checks.fraction(float(reward) if isinstance(reward, bool) else reward, "reward"),
    )
    with engine.database.write(space) as db:
        row = spaces.advance(db, space)
        return controlling.observe(db, row, rows, value, engine.now(row))


def listing(engine: Engine, space: str, limit: int | None) -> list[Repair]:
    with engine.database.read() as db:
        row = spaces.find(db, space)
        return _logged(db, repairs.latest(db, row.key, limit)) if row else []


def undo(engine: Engine, space: str, id: str) -> None:
    with engine.database.write(space) as db:
        row, key = spaces.advance(db, space), checks.serial(id, "repair")
        if not repairs.undo(db, row, key):
            raise NotFoundError(f"There is no repair with the id {id!r} in this space.")
        controlling.take_back(db, row, adjustments.select_rows(db, row.key, repair=key))


def withdraw(engine: Engine, space: str, made: Sequence[Repair]) -> None:
    """Remove repairs without a trace."""
    if made:
        with engine.database.write(space) as db:
            repairs.remove(db, spaces.advance(db, space), [checks.serial(each.id, "repair") for each in made])


def _checked(engine: Engine, feedback: Feedback) -> Request:
    if feedback.passed is not None:
        checks.flag(feedback.passed, "passed")
    if feedback.text is not None:
        checks.text(feedback.text, "The feedback's text", checks.MAX_NOTE)
    question = checks.text(feedback.question, "The question")
    return Request(question, _USUAL_K, engine.settings.ranking, feedback.now, exclude=feedback.spoken)


def _rows(engine: Engine, space: str, given: object, what: str) -> list[Row]:
    """The records of these ids or hits. Hits of shared spaces are left out: no link may lead there."""
    many = isinstance(given, Iterable) and not isinstance(given, str)
    items = list(islice(given, checks.MAX_K + 1)) if many else [] if given is None else [given]  # type: ignore[call-overload]
    checks.whole(len(items), f"The number of {what} memories", 0, checks.MAX_K)
    with engine.database.read() as db:
        own, found = spaces.find(db, space), []
        coupled = {source.name for source in couplings.sources(db, own.key)} if own else set()
        for each in items:
            if not isinstance(each, Record):
                found.append(require(db, own, checks.name(each, f"An id in {what}")))
            elif each.space == space or each.space in coupled:
                found.append(require(db, spaces.find(db, each.space), each.id))
    return list({row.key: row for row in found}.values())


def _read(engine: Engine, space: str, request: Request) -> _Asked:
    failures: list[ModelError] = []
    with matched(
        engine, space, replace(request, filters={"deep": True}, exclude=()), failures, space
    ) as result:
        if failures:
            raise failures[0]
        if result is None:
            raise NotFoundError("This space holds no memories that feedback could be about.")
        match = result[1]
        topic = match.question.topic if request.ranking == "field" else match.question.text
        earlier = [held for held, chance in likeness.like_repairs(match) if held.guess and chance >= SAME]
        failed = [{each.record for each in held.links if each.action == FAILED} for held in earlier]
        wording = likeness.wording(match)
    return _Asked(topic, engine.embedding.question(space, topic), wording, failed)


def _shown(engine: Engine, space: str, request: Request, given: object, confidence: float = 0) -> list[Row]:
    noted, sure = (engine.last_shown(space, request.query, least) for least in (0, confidence))
    if given is not None:
        rows = _rows(engine, space, given, "shown")[: checks.MAX_SHOWN]
        return [row for row in rows if row.key in sure or row.key not in noted]
    keys = (
        sure
        if noted
        else [hit._key for hit in search(engine, [space], request) if hit.confidence >= confidence]
    )
    return repair_links.rows_of(engine, keys)


def _logged(db: Connection, rows: Sequence[Row]) -> list[Repair]:
    links = repairs.links_of(db, [row.key for row in rows])

    def ids(row: Row, action: str) -> list[str]:
        return [id for each, id in links[row.key] if each.action == action]

    return [
        Repair(
            id=f"repair-{row.key}",
            at=checks.to_datetime(row.at),
            question=row.question,
            passed=row.passed,
            text=row.note,
            expanded=ids(row, EXPAND),
            pruned=ids(row, PRUNE),
            split=ids(row, SPLIT),
            joined=ids(row, JOIN),
            undone=row.undone,
        )
        for row in rows
    ]
