"""Which memories a forget deletes."""

import json
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from fieldmem_core.consolidation import duplicates
from fieldmem_core.conversation.log import from_payload, from_waiting
from fieldmem_core.feedback import repairs as feedback
from fieldmem_core.forgetting import echoes
from fieldmem_core.forgetting.plan import Plan
from fieldmem_core.recall.request import filtered
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Snapshot, Transaction
from fieldmem_core.store.tables import (
    cases,
    ledger,
    links,
    records,
    repairs,
    revisions,
    spaces,
    threads,
    turns,
    windows,
)
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.store.tables.spaces import SpaceRow
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Filters
from fieldmem_core.values.cases import Case
from fieldmem_core.values.messages import calls_of
from fieldmem_core.values.plain import to_json
from fieldmem_core.values.records import Erasure, Why


class Wanted(NamedTuple):
    """The arguments of `forget`. A memory must match all that are given."""

    ids: Sequence[str] | None
    filters: Filters
    cascade: bool


class Words(NamedTuple):
    """The texts whose quotes must go."""

    told: list[str]
    replies: list[str]


class Passed(NamedTuple):
    """The memories that pass a forget's filters."""

    keys: list[int]
    space: SpaceRow
    """As it was then."""


def passing(space: SpaceHandle, filters: Filters) -> Passed:
    """Archived ones too."""
    with space.view() as view:
        allowed = filtered(view.index, {"deep": True, **filters}, view.now, view.zone, own_only=True).allowed
        keys = sorted(view.index["key"][allowed].tolist())
    return Passed(keys, view.row)


def select(plan: Plan, snapshot: Snapshot, wanted: Wanted, passed: Sequence[int] | None) -> Words:
    """Add to the plan all that is deleted."""
    if wanted.ids is None:
        asked = snapshot.by_key(passed or ())
        _select_windows(plan, snapshot, wanted.filters)
    else:
        found = snapshot.by_id(wanted.ids)
        allowed = None if passed is None else set(passed)
        asked = {row.key: row for row in found.values() if allowed is None or row.key in allowed}
        if passed is None:
            _select_others(plan, snapshot, {id for id in wanted.ids if id not in found})
    delete(plan, snapshot, asked.values(), "asked")
    # A filter names just these rows, and a duplicate may belong to another thread or day.
    copies = _copies(plan, snapshot, asked) if wanted.ids is not None else {}
    delete(plan, snapshot, copies.values(), "copy")
    stated = asked | copies
    used = echoes.of(snapshot, stated) if wanted.cascade and stated else []
    delete(plan, snapshot, used, "used")
    delete_derived(plan, snapshot, list(plan.doomed))
    _select_attached(plan, snapshot)
    _select_tool_rounds(plan, snapshot)
    return words_of(snapshot, [*stated.values(), *used])


def words_of(snapshot: Snapshot, rows: Iterable[RecordRow]) -> Words:
    """An episode or a skill is mostly others' words and tools' names, so nothing counts as quoting it."""
    said = [row for row in rows if not row.detail]
    past = revisions.of_records(snapshot.db, [row.key for row in said])
    words = Words([], [])
    for row in said:
        versions = [row.text, *(old.text for old in past[row.key])]
        (words.replies if row.is_assistant else words.told).extend(versions)
    return words


def delete(plan: Plan, snapshot: Snapshot, rows: Iterable[RecordRow], why: Why) -> None:
    for row in rows:
        if row.key not in plan.doomed:
            plan.doomed.add(row.key)
            space = snapshot.name if row.space == snapshot.key else spaces.name_of(snapshot.db, row.space)
            plan.add(Erasure("delete", "memory", space, row.id, row.text, why))


def delete_derived(plan: Plan, snapshot: Snapshot, keys: Sequence[int]) -> None:
    derived = links.descendants(snapshot.db, keys, [LinkKind.WRITTEN_FROM])
    delete(plan, snapshot, snapshot.by_key(sorted(derived - plan.doomed)).values(), "derived")


def _copies(plan: Plan, snapshot: Snapshot, asked: dict[int, RecordRow]) -> dict[int, RecordRow]:
    """Merged duplicates are one statement, unless the one that stands for them has been corrected since."""
    found = snapshot.by_key(links.descendants(snapshot.db, list(asked), [LinkKind.COPY]))
    for row in asked.values():
        target = records.merge_target(snapshot.db, row)
        if target.key in asked or target.key in found:
            continue
        group = snapshot.by_key([target.key, *links.descendants(snapshot.db, [target.key], [LinkKind.COPY])])
        says_it = partial(duplicates.say_the_same, row.text)
        found |= {key: each for key, each in group.items() if says_it(each.text)}
        past = revisions.of_records(snapshot.db, [target.key])[target.key]
        if target.key not in found and any(says_it(old.text) for old in past):
            erasure = Erasure("delete", "version", snapshot.name, target.id, row.text, "copy")
            plan.add(erasure, partial(_drop_versions, target.key, row.text))
    return dict(sorted(found.items()))


def _drop_versions(key: int, text: str, tx: Transaction) -> None:
    past = revisions.of_records(tx.db, [key])[key]
    revisions.replace(tx.db, key, [old for old in past if not duplicates.say_the_same(text, old.text)])


def _select_windows(plan: Plan, snapshot: Snapshot, filters: Filters) -> None:
    """A thread that is forgotten as a whole loses its tool results and its unanswered question too."""
    if filters.keys() != {"thread"}:
        return
    for name in checks.names(filters["thread"], "thread"):
        thread = snapshot.digest_key.thread(name)
        if windows.is_open(snapshot.db, thread):
            plan.add(
                Erasure("delete", "window", snapshot.name, name, "", "asked"), partial(_drop_window, thread)
            )


def _drop_window(thread: bytes, tx: Transaction) -> None:
    windows.remove(tx.db, thread)
    threads.note_erased(tx.db, tx.name, [thread])


def _select_attached(plan: Plan, snapshot: Snapshot) -> None:
    """The cases, candidates and feedback that came from the memories that go."""
    if not plan.doomed:
        return
    db = snapshot.db
    for case in cases.of_turns(db, list(plan.doomed)):
        plan.add(Erasure("delete", "case", snapshot.name, case.id, case.to_case().question, "derived"))
    made = ledger.made_from(db, list(plan.doomed))
    for entry in ledger.latest(db, snapshot.key) if made else ():
        if entry.key in made:
            plan.add(Erasure("delete", "candidate", snapshot.name, entry.id, entry.text, "derived"))
    reactions = {repair.key for repair in repairs.of_reactions(db, list(plan.doomed))}
    for repair in repairs.latest(db, snapshot.key):
        if repair.origin in plan.doomed or repair.key in reactions:
            erasure = Erasure(
                "delete", "repair", snapshot.name, f"repair-{repair.key}", repair.question, "derived"
            )
            plan.add(erasure, partial(drop_repair, repair.key))


def _select_tool_rounds(plan: Plan, snapshot: Snapshot) -> None:
    """Tool calls and results go once what was said before them and after them is gone."""
    for thread in sorted(turns.threads_of(snapshot.db, list(plan.doomed))):
        payloads = {
            entry.turn.key: entry.payload for entry in windows.entries(snapshot.db, thread, folded_too=True)
        }
        between: list[int] = []
        follows_gone = False
        for turn in (*turns.of_thread(snapshot.db, thread), None):
            if turn and not turn.spoken:
                between += [turn.key] if turn.tool and turn.key in payloads else []
                continue
            is_gone = turn is None or turn.record is None or turn.record in plan.doomed
            for key in between if follows_gone and is_gone else ():
                _withdraw_turn(plan, snapshot, key, payloads[key], "derived")
            between = []
            follows_gone = is_gone


def _withdraw_turn(plan: Plan, snapshot: Snapshot, turn: int, payload: str, why: Why) -> None:
    message = from_payload(payload, None)
    text = "\n".join((message.content, *calls_of([message]))).strip()
    plan.withdrawn.add(turn)
    plan.add(Erasure("delete", "message", snapshot.name, message.id, text, why), partial(withdraw, [turn]))


def withdraw(keys: Sequence[int], tx: Transaction) -> None:
    windows.withdraw(tx.db, keys)


def drop_repair(key: int, tx: Transaction) -> None:
    feedback.remove(tx, key)


def drop_candidate(key: int, tx: Transaction) -> None:
    ledger.remove(tx.db, [key])


def _select_others(plan: Plan, snapshot: Snapshot, ids: set[str]) -> None:
    """Ids that name no memory may name a message with no text or no reply yet, a candidate, or a case."""
    if not ids:
        return
    db = snapshot.db
    before = len(plan.steps)
    asked = partial(Erasure, "delete", space=snapshot.name, why="asked")
    for window in windows.of_space(db, snapshot.key):
        for message in from_waiting(window):
            if message.id in ids:
                plan.add(
                    asked("message", id=message.id, text=message.content),
                    partial(_drop_waiting, window.thread),
                )
    for turn, payload in windows.payloads(db, snapshot.key).items():
        if json.loads(payload).get("id") in ids:
            _withdraw_turn(plan, snapshot, turn, payload, "asked")
    for entry in ledger.latest(db, snapshot.key):
        if entry.id in ids:
            plan.add(asked("candidate", id=entry.id, text=entry.text), partial(drop_candidate, entry.key))
    for case in cases.by_id(db, snapshot.key, sorted(ids)).values():
        plan.add(asked("case", id=case.id, text=case.to_case().question), partial(_drop_case, case))
    plan.others += len(plan.steps) - before


def _drop_waiting(thread: bytes, tx: Transaction) -> None:
    windows.set_waiting(tx.db, thread, None)


def _drop_case(case: cases.CaseRow, tx: Transaction) -> None:
    cases.remove(tx.db, [case.key])
    for row in ledger.latest(tx.db, tx.key, status="pending"):  # each holds copies of the cases it waits for
        plan = json.loads(row.plan or "{}")
        plan["cases"] = [text for text in plan["cases"] if Case.from_json(text).id != case.id]
        trials = [trial for trial in json.loads(row.trials) if trial["case"] != case.id]
        ledger.change_pending(tx.db, row.key, plan=to_json(plan), trials=to_json(trials))
