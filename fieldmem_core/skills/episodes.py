"""Episodes: a task, its steps and its outcome."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NotRequired, TypedDict

from fieldmem_core.errors import NOTHING_ADDED, InputError
from fieldmem_core.memories import provenance, receipts
from fieldmem_core.memories.draft import make_draft, new_content
from fieldmem_core.memories.provenance import Sources
from fieldmem_core.retention import upkeep
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Snapshot, Transaction
from fieldmem_core.skills import retries
from fieldmem_core.store.tables import links
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.text.truncate import shorten
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Item, references
from fieldmem_core.values.attempts import Attempt
from fieldmem_core.values.receipt import Receipt
from fieldmem_core.values.records import Episode

_IMPORTANCE = 0.5
# A turn must never be refused for its size, so its episode is cut to these.
_TURN_STEPS = 1000
_TURN_CHARACTERS = 1000
_TURN_ERRORS = 3
_TOOL_CHARACTERS = 200
_LOOKS_UP = re.compile(r"(?:^|[_.-])(?:get|find|search|list|read|look|query|fetch|check)", re.IGNORECASE)
_OBJECTED = "the user objected"
_ENDINGS = {True: "succeeded", False: "failed", None: "not reported"}


class EpisodeDetail(TypedDict):
    """What an episode's record holds beside its text."""

    task: str
    steps: list[str]
    success: bool | None
    outcome: str | None
    guessed: NotRequired[bool]
    """Nobody reported its outcome. It was read from its tools' errors, and from what the user said next."""


def checked(task: object, steps: object, success: object, outcome: object) -> EpisodeDetail:
    checked_task = checks.text(task, "The task")
    listed = checks.items(steps, "An episode's steps", "strings", checks.MAX_STEPS)
    if not listed:
        raise InputError("An episode needs at least one step.")
    return EpisodeDetail(
        task=checked_task,
        steps=[checks.text(step, f"Step {number}") for number, step in enumerate(listed, 1)],
        success=None if success is None else checks.flag(success, "success"),
        outcome=_checked_outcome(outcome),
    )


def add(
    space: SpaceHandle, detail: EpisodeDetail, item: Item, facts: object, receipt: Receipt | None
) -> Episode:
    """`item` has further arguments of `add`. `facts` are hits or ids, or None to go by what was shown."""
    named = references(facts, "facts", space.name)
    written = "\n".join((*detail["steps"], detail["outcome"] or ""))
    if facts is None:
        shown = receipt or receipts.recover(
            space, detail["task"], written
        )  # by the task as asked, unredacted
        shown |= receipts.repeated_in(space, written, detail["task"])
    else:
        issued = receipts.kept(space, detail["task"])
        shown = receipt or (issued.receipt if issued else Receipt(space.name))
        shown = replace(shown, used=(), private=shown.private or any(each.private for each in named))
    detail = space.store.redact(detail)
    item = space.store.redact.item(item)
    with space.write() as tx:
        sources = _grounds(tx, shown)
        stated = [tx.require(each.id) for each in named if each.space == space.name]
        sources = sources._replace(fed_by=[*stated, *sources.fed_by])
        stored = _store(tx, detail, item, sources)
        upkeep.after_write(tx)
        return _with_facts(tx, stored)


def of_turn(tx: Transaction, question: RecordRow, attempts: Sequence[Attempt], shown: Receipt) -> RecordRow:
    """The episode of a turn. It goes when the message that set its task does.

    It has failed if its last call did, or one that changes something and was not made good. A call that
    failed on the way is no step to repeat.
    """
    # A lookup that failed may have been made good by another tool.
    success = not attempts[-1].error and all(
        retries.that_worked(attempts, place, question.text) is not None
        for place, each in enumerate(attempts)
        if each.error and not _LOOKS_UP.search(each.tool)
    )
    errors = [each for each in attempts if each.error][-_TURN_ERRORS:]
    # By the tool's name alone: a small model copies any call that it is shown, even one marked as failed.
    told = "; ".join(f"{shorten(each.tool, _TOOL_CHARACTERS)} gave: {each.error}" for each in errors)
    steps = [each.step for each in attempts if not (success and each.error)]
    detail = EpisodeDetail(
        task=shorten(question.text, _TURN_CHARACTERS),
        steps=[shorten(step, _TURN_CHARACTERS) for step in steps[:_TURN_STEPS]],
        success=success,
        outcome=(f"but first {told}" if success else told) if told else None,
        guessed=True,
    )
    sources = _grounds(tx, shown)._replace(written_from=[question])
    return _store(tx, detail, Item(at=checks.to_datetime(question.at)), sources)


def doubt(tx: Transaction, row: RecordRow) -> None:
    """The user did not take its reply well. That outranks its tools' silence, but no report."""
    old = detail_of(row)
    if old.get("guessed") and old["success"]:
        _guess_again(tx, row, False, ", ".join(filter(None, (_OBJECTED, old["outcome"]))))


def lift_doubt(tx: Transaction, row: RecordRow) -> None:
    """The user has taken that back."""
    old = detail_of(row)
    outcome = old["outcome"] or ""
    if old.get("guessed") and outcome.startswith(_OBJECTED):
        _guess_again(tx, row, True, outcome.removeprefix(_OBJECTED).removeprefix(", ") or None)


def get(space: SpaceHandle, id: str) -> Episode | None:
    with space.read() as snapshot:
        row = snapshot.find(id)
        return _with_facts(snapshot, row) if row and row.is_episode else None


def report(space: SpaceHandle, id: str, success: object, outcome: object) -> Episode:
    with space.write() as tx:
        row = tx.require(id)
        if not row.is_episode:
            raise InputError(f"The memory {id!r} is not an episode.")
        end(tx, row, checks.flag(success, "success"), outcome)
        return _with_facts(tx, tx.require(id))


def end(tx: Transaction, row: RecordRow, success: bool, outcome: object) -> None:
    """Say how an episode ended."""
    old = detail_of(row)
    new: EpisodeDetail = {**old, "success": success}
    new.pop("guessed", None)
    if outcome is not None or success != old["success"]:
        new["outcome"] = tx.redact(_checked_outcome(outcome))
    if new != old:
        tx.revise(row, new_content(row, tx.zone, text=text_of(new), detail=new))
        # A skill's cautions may quote the outcome.
        if success != old["success"] or old["outcome"] not in (None, new["outcome"]):
            provenance.drop_derived(tx, row)


def detail_of(row: RecordRow) -> EpisodeDetail:
    assert row.detail is not None
    detail: EpisodeDetail = json.loads(row.detail)
    return detail


def to_episode(row: RecordRow, facts: Sequence[str] = ()) -> Episode:
    detail = detail_of(row)
    return Episode(
        id=row.id,
        task=detail["task"],
        steps=detail["steps"],
        success=detail["success"],
        outcome=detail["outcome"],
        at=checks.to_datetime(row.at),
        facts=list(facts),
        guessed=detail.get("guessed", False),
    )


def text_of(detail: EpisodeDetail) -> str:
    """The outcome comes before the steps, so that a shortened episode still shows it."""
    ending = f"Outcome: {_ENDINGS[detail['success']]}"
    if detail["outcome"]:
        ending += f"; {detail['outcome']}"
    steps = (f"{number}. {step}" for number, step in enumerate(detail["steps"], 1))
    return "\n".join((f"Task: {detail['task']}", ending, *steps))


def _guess_again(tx: Transaction, row: RecordRow, success: bool, outcome: str | None) -> None:
    new: EpisodeDetail = {**detail_of(row), "success": success, "outcome": outcome}
    tx.revise(row, new_content(row, tx.zone, text=text_of(new), detail=new))
    provenance.drop_derived(tx, row)


def _grounds(snapshot: Snapshot, shown: Receipt) -> Sources:
    """What was likely enough to have mattered, and whatever is private, since the steps may repeat it."""
    sources = Sources.shown_by(snapshot, shown)
    return sources._replace(fed_by=[row for row in sources.fed_by if row.id in shown.used or row.private])


def _store(tx: Transaction, detail: EpisodeDetail, item: Item, sources: Sources) -> RecordRow:
    whole: Item = {**item, "text": text_of(detail), "layer": "episodic", "importance": _IMPORTANCE}
    draft = make_draft(whole, tx.now, tx.zone, detail=detail)
    if existing := tx.find(draft.id):
        if existing.text != draft.content.text or existing.detail is None:
            cause = f"The id {draft.id!r} already names another memory."
            raise InputError(cause, code="id_taken", outcome=NOTHING_ADDED)
        return existing
    # Other episodes and skills are no facts, but they pass on their privacy all the same.
    facts = [row for row in sources.fed_by if not row.detail]
    return provenance.derive(tx, draft, sources._replace(fed_by=facts, saw_private=sources.private))


def _with_facts(snapshot: Snapshot, row: RecordRow) -> Episode:
    facts = snapshot.by_key(links.sources(snapshot.db, [row.key], LinkKind.FED))
    return to_episode(row, [fact.id for fact in facts.values()])


def _checked_outcome(outcome: object) -> str | None:
    return None if outcome is None else checks.text(outcome, "The outcome")
