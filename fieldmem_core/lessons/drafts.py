"""Drafting a lesson from a call that failed and was mended, or from a user's correction, and weighing it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from fieldmem_core.lessons import utility
from fieldmem_core.memories import provenance
from fieldmem_core.memories.draft import make_draft
from fieldmem_core.memories.provenance import Sources
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.skills import advice, retries, steps
from fieldmem_core.store.tables import records
from fieldmem_core.store.tables.records import Archived, RecordRow
from fieldmem_core.text.truncate import shorten
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Item
from fieldmem_core.values.attempts import Attempt

_IMPORTANCE = 0.6
_MOST_A_TURN = 3
_VALUE_CHARACTERS = 80
_QUOTED_CHARACTERS = 300
_PARTICULARS = re.compile(r"""'[^']*'|"[^"]*"|\S*\d\S*""")


class Mending(NamedTuple):
    tool: str
    text: str
    fault: str
    """What it has in common with the same fault on another day."""


def from_failures(tx: Transaction, question: RecordRow, attempts: Sequence[Attempt], private: bool) -> None:
    """A fault that has a lesson already gets no second one."""
    mendings = list(_mendings(attempts, question.text))[:_MOST_A_TURN]
    if not mendings:
        return
    lessons = records.advice(tx.db, tx.key)
    # One that went with its source makes way. One that was set aside on its merits is not drafted again.
    known = {advice.sign_of(row) for row in lessons if row.archived is not Archived.WITH_SOURCE}
    for mending in mendings:
        sign = tx.digest_key.seal(mending.tool, mending.fault).hex()
        if sign not in known:
            known.add(sign)
            described = advice.metadata(advice.FROM_FAILURE, [mending.tool], sign)
            _store(tx, mending.text, described, Sources(written_from=[question], saw_private=private))


def from_correction(
    tx: Transaction, task: RecordRow, correction: RecordRow, tools: Sequence[str], private: bool
) -> RecordRow:
    asked, said = (" ".join(shorten(row.text, _QUOTED_CHARACTERS).split()) for row in (task, correction))
    text = f'Lesson: after "{asked}" was done, the user corrected the way: "{said}"'
    sources = Sources(written_from=[task, correction], saw_private=private)
    return _store(tx, text, advice.metadata(advice.FROM_USER, tools), sources)


def weigh_by_calls(tx: Transaction, shown: Sequence[RecordRow], attempts: Sequence[Attempt]) -> None:
    """A lesson on a tool has helped if that tool's first call worked."""
    first_calls = {each.tool: each for each in reversed(attempts)}
    for lesson in shown:
        if advice.kind_of(lesson) == advice.FROM_FAILURE:
            for call in filter(None, map(first_calls.get, advice.tools_of(lesson))):
                utility.credit(tx, [lesson], float(not call.error))


def _store(tx: Transaction, text: str, metadata: dict[str, object], sources: Sources) -> RecordRow:
    at = checks.to_datetime(sources.written_from[-1].at)
    item = Item(
        text=text, layer="procedural", verified=False, importance=_IMPORTANCE, metadata=metadata, at=at
    )
    return provenance.derive(tx, replace(make_draft(item, tx.now, tx.zone), weight=1.0), sources)


def _mendings(attempts: Sequence[Attempt], request: str) -> Iterator[Mending]:
    """For each failed call, what was different when it worked."""
    for place, failed in enumerate(attempts):
        working = retries.that_worked(attempts, place, request) if failed.error else None
        if working is None:
            continue
        before, after = (steps.parse(each.step).arguments for each in (failed, attempts[working]))
        changed = retries.changed(before, after)
        between = [
            each.tool for each in attempts[place:working] if not each.error and each.tool != failed.tool
        ]
        if changed:
            # The failed values are left out, since a small model copies them.
            worked = _listed(after, changed)
            text = f"Lesson for {failed.tool}: {worked} worked; another try gave: {failed.error}"
        elif between:
            text = f"Lesson for {failed.tool}: call {between[-1]} first, or it fails ({failed.error})."
        else:
            continue  # the same call worked a moment later, which teaches nothing
        yield Mending(failed.tool, text, _fault(failed.error, before.values()))


def _listed(arguments: dict[str, str], names: Sequence[str]) -> str:
    pairs = (
        f"{name}={shorten(arguments[name], _VALUE_CHARACTERS)}" if name in arguments else f"no {name}"
        for name in names
    )
    return ", ".join(pairs)


def _fault(error: str, values: Iterable[str]) -> str:
    """The error less the values that it repeats."""
    for value in values:
        error = error.replace(value.strip('"'), "") if len(value) > 4 else error
    return " ".join(_PARTICULARS.sub("", error).lower().split())
