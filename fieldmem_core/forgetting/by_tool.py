"""Finishing what the model's `forget_memory` began.

The tool runs in the middle of a turn. That turn is stored afterwards, with the search that found the memory,
and with a reply that may say "I have forgotten that your number is ...".
"""

from collections.abc import Sequence
from functools import partial

from fieldmem_core.forgetting import erase, quoting
from fieldmem_core.forgetting.plan import Plan
from fieldmem_core.forgetting.quoting import Forgotten, Search
from fieldmem_core.forgetting.selection import Words
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables.records import Archived
from fieldmem_core.text import markup, quotes
from fieldmem_core.text.markup import SearchLine
from fieldmem_core.values.messages import Message, calls_of, last_turn_start, results_of
from fieldmem_core.values.own_tools import forgotten_by_tools


def finish(space: SpaceHandle, messages: Sequence[Message]) -> None:
    """After these messages have been stored."""
    turn = messages[last_turn_start(messages) :]
    named = set(forgotten_by_tools(calls_of(turn)))
    if not named:
        return
    # A result that shows none of these ids may be another space's.
    searches = (markup.search_lines_in(result) for result in results_of(turn))
    lines = [line for found in searches if named & {line.id for line in found} for line in found if line.id]
    with space.read() as snapshot:
        held = snapshot.by_id(named | {line.id for line in lines if line.id})
    for id in named:
        if id in held and held[id].archived is Archived.BY_USER:
            erase.archive(space, id, cascade=True)
    if gone := [line for line in lines if line.id not in held]:
        erase.carry_out(space, partial(_plan, space, gone, named))


def _plan(space: SpaceHandle, gone: Sequence[SearchLine], named: set[str]) -> Plan:
    ids = {line.id for line in gone}
    words = Words([], [])
    for line in gone:
        if line.text != quotes.MARKER:
            (words.told if line.id in named else words.replies).append(line.text)
    with space.read() as snapshot:
        plan = Plan(snapshot.row)
        erase.readers(plan, snapshot)
        Search(plan, snapshot, Forgotten(words, quoting.AT_HOME), lambda line: line.id in ids).run()
    return plan
