"""Making a plan with no lock held, and carrying it out in one short transaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from fieldmem_core.errors import InputError
from fieldmem_core.forgetting import echoes, quoting, selection
from fieldmem_core.forgetting.plan import Plan
from fieldmem_core.forgetting.quoting import Forgotten, Search
from fieldmem_core.forgetting.selection import Wanted
from fieldmem_core.memories import provenance, states
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.runtime.transactions import Snapshot, Transaction
from fieldmem_core.store.tables import (
    couplings,
    ledger,
    links,
    outbox,
    records,
    spaces,
    threads,
    turns,
    windows,
)
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Filters, references
from fieldmem_core.values.records import Erasure


def wanted(space: SpaceHandle, ids: object, filters: Filters, cascade: object) -> Wanted:
    """A filter that is None, or a lost argument, must not widen a forget to all that there is."""
    checks.keys(filters, "filter", list(Filters.__annotations__))
    for name, value in filters.items():
        if value is None or value == {}:
            raise InputError(f"The filter {name} is {value!r}, which would let every memory through.")
    if ids is None and not filters.keys() - {"deep"}:
        raise InputError("forget needs an id, a list of ids or a filter. To delete a whole space, use erase.")
    if filters.get("deep") is True:  # as it is anyway
        filters = filters.copy()
        del filters["deep"]
    named = references(ids, "id", space.name)
    for each in named:
        if each.space != space.name:
            raise InputError(f"The memory {each.id!r} is of the space {each.space!r}. Forget it there.")
    own = None if ids is None else [each.id for each in named]
    return Wanted(own, filters, checks.flag(cascade, "cascade"))


def dry_run(space: SpaceHandle, wanted: Wanted) -> list[Erasure]:
    return [step.erasure for step in _plan_forget(space, wanted).steps]


def forget(space: SpaceHandle, wanted: Wanted) -> int:
    space.store.late_writes.write_all(space.name)  # they may be among what is meant, or quote it
    plan = carry_out(space, partial(_plan_forget, space, wanted))
    return len(plan.doomed) + plan.others


def carry_out(space: SpaceHandle, make_plan: Callable[[], Plan]) -> Plan:
    with _carrying_out(space, make_plan) as (_, plan):
        return plan


def erase(space: SpaceHandle) -> int:
    space.store.late_writes.drop(space.name)
    with _carrying_out(space, partial(_plan_erase, space)) as (tx, _):
        keys = records.all_keys(tx.db, tx.key)
        provenance.remove(tx, list(links.descendants(tx.db, keys, [LinkKind.WRITTEN_FROM]) - set(keys)))
        ledger.remove_made_from(tx.db, keys)
        outbox.withdraw(tx.db, tx.key, keys)
        windows.withdraw_tool_turns(tx.db, tx.key)
        threads.note_erased(tx.db, tx.name)
        turns.lose_inserted(tx.db, threads.of_space(tx.db, tx.name))
        spaces.remove(tx.db, tx.key)
        tx.after_commit(partial(space.store.cache.drop, space.name))
        if keys:
            tx.after_commit(space.store.wake_outbox)
    return len(keys)


def archive(space: SpaceHandle, id: str, cascade: bool) -> None:
    """The forgetting that can be undone."""
    used: list[int] = []
    if cascade:
        with space.read() as snapshot:
            memory = snapshot.require(id)
            used = [row.key for row in echoes.of(snapshot, {memory.key: memory})]
    with space.write() as tx:
        states.archive(tx, tx.require(id), list(tx.by_key(used).values()))


def _plan_forget(space: SpaceHandle, wanted: Wanted) -> Plan:
    passed = selection.passing(space, wanted.filters) if wanted.filters else None
    with space.read() as snapshot:
        plan = Plan(passed.space if passed else snapshot.row)
        words = selection.select(plan, snapshot, wanted, passed.keys if passed else None)
        coupled = readers(plan, snapshot)
        if plan.doomed:
            ids = {step.erasure.id for step in plan.steps if step.erasure.kind == "memory"} - {None}
            Search(plan, snapshot, Forgotten(words, quoting.AT_HOME), lambda line: line.id in ids).run()
        if plan.doomed and coupled:
            forgotten = Forgotten(words, quoting.IN_A_READER)
            for reader in coupled:
                Search(plan, reader, forgotten, lambda _: False).run()
    return plan


def _plan_erase(space: SpaceHandle) -> Plan:
    """Only for the quotes in other spaces. This one goes whole."""
    with space.read() as snapshot:
        plan = Plan(snapshot.row)
        if coupled := readers(plan, snapshot):
            flowed = (row for row in records.of_space(snapshot.db, snapshot.key) if not row.private)
            forgotten = Forgotten(selection.words_of(snapshot, flowed), quoting.AFTER_ERASURE)
            for reader in coupled:
                Search(plan, reader, forgotten, lambda line: line.is_from(space.name)).run()
    return plan


def readers(plan: Plan, snapshot: Snapshot) -> list[Snapshot]:
    """The spaces that this one flows into, whose agents may have quoted it."""
    coupled = [snapshot.of_space(name) for name in couplings.targets(snapshot.db, snapshot.key)]
    for reader in coupled:
        plan.read(reader)
    return coupled


@contextmanager
def _carrying_out(space: SpaceHandle, make_plan: Callable[[], Plan]) -> Iterator[tuple[Transaction, Plan]]:
    plan = make_plan()
    with space.write(create=False, also=list(plan.versions)) as tx:
        locked = {name: tx.reach(name) for name in (tx.name, *couplings.targets(tx.db, tx.key))}
        if not plan.still_holds(locked):
            plan = make_plan()  # nothing can change now
        # Cuts come first, or one would write back what a deletion has taken.
        for erasure, change in sorted(plan.steps, key=lambda step: step.erasure.action == "delete"):
            if change:
                change(locked[erasure.space])
        # A transfer to another space may have been admitted since the plan was made.
        keys = list(plan.doomed | links.descendants(tx.db, list(plan.doomed), [LinkKind.WRITTEN_FROM]))
        windows.drop_summaries(tx.db, keys)
        windows.drop_records(tx.db, keys)
        provenance.remove(tx, keys)
        yield tx, plan
    # Also when nothing was found: this may be the retry of a call that could not scrub.
    space.store.database.scrub()
