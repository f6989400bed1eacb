"""Edits, regenerations and undone turns.

A thread's turns form trees: each has the turn before it as its parent. A turn gets a second child only when
it is sure that the conversation went on another way. So all that is off the way to the latest turn has been
abandoned, and a history that was merely trimmed abandons nothing.
"""

import json
import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from fieldmem_core.conversation import reactions
from fieldmem_core.conversation.log import DEFAULT_THREAD, Seen, TurnLog, from_window, is_spoken, is_withheld
from fieldmem_core.memories import states
from fieldmem_core.runtime.transactions import Snapshot, Transaction
from fieldmem_core.store.tables import links, turns, windows
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.store.tables.turns import Node, TurnRow
from fieldmem_core.values.messages import Message, is_reply

_REPLY_TO_COME = Message("assistant")


class Course(NamedTuple):
    """How some messages go on from what their thread has seen."""

    first_new: int
    """The place after the last message that was seen."""
    parent: int | None
    """The turn that the message at that place follows, unless that is in doubt."""
    edited: dict[int, TurnRow]
    """By place, the turn that had the same id and other words."""
    turns_aside: bool
    """Something else followed before, or an abandoned turn is resumed."""


class Move(NamedTuple):
    leaving: set[int]
    returning: set[int]
    parents: dict[int, int | None]
    """Those that change."""


def course(
    snapshot: Snapshot,
    log: TurnLog,
    messages: Sequence[Message],
    seen: Seen,
    *,
    gaps: Collection[int] = (),
    before: TurnRow | None = None,
) -> Course:
    """
    Args:
        gaps: The places before which a system message stood. It may be the summary of what is missing.
        before: The end of the window, for messages that go on from there.
    """
    first_new = next((place + 1 for place in reversed(range(len(seen))) if seen[place]), 0)
    anchor = seen[first_new - 1] if first_new else before
    edited = _edited(snapshot, log, messages, seen)
    is_resumed = any(row.abandoned for row in seen if row)
    if anchor is None or anchor.thread != log.key:
        return Course(first_new, None, edited, bool(edited) or is_resumed)
    if first_new == len(messages) or not turns.has_child(snapshot.db, anchor.key):
        return Course(first_new, anchor.key, edited, bool(edited) or is_resumed)
    common = list(zip(messages[:first_new], seen, strict=False))
    if before:
        window = from_window(windows.entries(snapshot.db, log.key, folded_too=True))
        common = [*((message, entry.turn) for message, entry in window), *common]
    has_gap = first_new in gaps or messages[first_new]._after_gap
    is_sure = not has_gap and _is_sure_fork(snapshot, log, common, messages[first_new:])
    return Course(first_new, anchor.key if is_sure else None, edited, is_sure or bool(edited) or is_resumed)


def about_to_leave(
    snapshot: Snapshot, log: TurnLog, messages: Sequence[Message], seen: Seen, gaps: Collection[int]
) -> tuple[set[int], list[int]]:
    """For a prompt: the turns that its reply will abandon, and their records with what was made of those."""
    if messages and seen[-1] and not is_reply(messages[-1]):
        messages = [*messages, _REPLY_TO_COME]
        seen = [*seen, None]
    way = course(snapshot, log, messages, seen, gaps=gaps)
    if not way.turns_aside:
        return set(), []
    tree = turns.tree(snapshot.db, log.key)
    keys = [row.key if row and row.key in tree else -1 - place for place, row in enumerate(seen)]
    for place, key in enumerate(keys):
        if key < 0:
            tree[key] = Node(parent_at(place, way, keys, seen), False, None)
    for place, old in way.edited.items():
        if old.parent is None:
            root = -1 - len(keys) - place
            tree[root] = Node(None, False, None)
            for key in (old.key, keys[place]):
                tree[key] = tree[key]._replace(parent=root)
    leaving = _move(tree, keys, way).leaving
    said = [record for key in leaving if (record := tree[key].record)]
    return leaving, [*said, *links.descendants(snapshot.db, said, [LinkKind.WRITTEN_FROM])]


def parent_at(place: int, way: Course, keys: Sequence[int], seen: Seen) -> int | None:
    """The parent of a message that is new to its thread. `keys` are the turns of those before it."""
    if place in way.edited:
        return way.edited[place].parent
    if place == way.first_new and way.parent:
        return way.parent
    previous = seen[place - 1] if place else None
    if place == 0 or (previous and previous.key == keys[place - 1]):
        return None  # it fills a gap, or its fork is in doubt
    return keys[place - 1]


def follow(tx: Transaction, log: TurnLog, keys: Sequence[int], way: Course) -> None:
    """Once messages are logged as these turns: abandon what they replace, and resume what they go back to."""
    if not way.turns_aside:
        return
    for place, old in way.edited.items():
        if old.parent is None:  # two versions of a first message need a turn to hang from
            mark = secrets.token_bytes(len(old.digest))
            root = turns.log(tx.db, log.key, mark, spoken=False, withdrawn=True, record=None)
            for key in (old.key, keys[place]):
                turns.set_parent(tx.db, key, root)
    tree = turns.tree(tx.db, log.key)
    move = _move(tree, keys, way)
    for key, parent in move.parents.items():
        turns.set_parent(tx.db, key, parent)
    turns.set_abandoned(tx.db, list(move.leaving), True)
    turns.set_abandoned(tx.db, list(move.returning), False)
    windows.take_out(tx.db, list(move.leaving))
    moved = [record for key in (*move.leaving, *move.returning, *keys) if (record := tree[key].record)]
    said = turns.still_said(tx.db, moved)  # a thread that was forked from this one shares its records
    replied_to = {node.record: node.parent for node in tree.values() if node.record and node.parent}
    reactions.follow(tx, log, {record: replied_to[record] for record in moved if record in replied_to}, said)
    rows = tx.by_key(set(moved)).values()
    states.abandon(tx, [row for row in rows if row.key not in said])
    states.resume(tx, [row for row in rows if row.key in said])


def _edited(snapshot: Snapshot, log: TurnLog, messages: Sequence[Message], seen: Seen) -> dict[int, TurnRow]:
    places = {
        message.id: place
        for place, (message, row) in enumerate(zip(messages, seen, strict=True))
        if row is None and message.id and is_spoken(message)
    }
    if log.thread == DEFAULT_THREAD and not any(seen):  # unrelated chats may each number their messages
        places = {id: place for id, place in places.items() if not id.isdigit()}
    if not any(row.thread == log.thread for row in snapshot.by_id(places).values()):
        return {}
    given = {row.key for row in seen if row}
    edited = {}
    for entry in windows.entries(snapshot.db, log.key, folded_too=True):
        stored = json.loads(entry.payload)
        place = places.get(stored.get("id"))
        if place is None or entry.turn.key in given or stored["role"] != messages[place].role:
            continue
        if entry.turn.text and entry.turn.text != messages[place].content:
            edited[place] = entry.turn
    return edited


def _is_sure_fork(
    snapshot: Snapshot,
    log: TurnLog,
    common: Sequence[tuple[Message, TurnRow | None]],
    new: Sequence[Message],
) -> bool:
    """Whether the new messages take the place of what followed the common ones before."""
    last, anchor = common[-1]
    assert anchor is not None
    # Anything but a question after a reply, or a reply after a question, is a history with a piece missing.
    if is_reply(last) != (new[0].role == "user") or [each.role for each in new[:2]] == ["user", "user"]:
        return False
    if is_withheld(new[0]) and new[0].role == "assistant":  # what did not pass replaces nothing
        return False
    questions = [(message, row) for message, row in common if row and message.role == "user"]
    if any(log.has_same_id(message, row) for message, row in questions[-1:]):
        return True
    exchanges = sum(is_reply(message) for message, row in common if row)
    if exchanges == 0 or _has_a_twin(snapshot, log, [row for _, row in questions]):
        return False
    if new[0].role == "assistant":
        return True
    # A fixed opening, such as an example, comes before every question. We never saw its reply being given.
    if anchor.inserted is None:
        return False
    return log.thread != DEFAULT_THREAD or anchor.inserted != turns.UNPROMPTED or exchanges > 1


def _has_a_twin(snapshot: Snapshot, log: TurnLog, questions: Sequence[TurnRow | None]) -> bool:
    """Another chat of the thread opened alike, and may have got as far."""
    digests = [row.digest for row in questions if row]
    if not digests:
        return True
    known = [row for row, _ in turns.by_digest(snapshot.db, log.key, {digests[0], digests[-1]})]
    known = [row for row in known if row.record or row.key in {each.key for each in questions if each}]
    openings = sum(row.digest == digests[0] and row.parent is None for row in known)
    asked = Counter(row.digest for row in known)
    return openings > 1 and asked[digests[-1]] > digests.count(digests[-1])


def _move(tree: dict[int, Node], keys: Sequence[int], way: Course) -> Move:
    parents = {key: node.parent for key, node in tree.items()}
    turning = {key for place, key in enumerate(keys) if place in way.edited or tree[key].abandoned}
    changed: dict[int, int | None] = {}
    # What stays after an edited message now follows the version that is in force.
    for key, after in pairwise(keys):
        former = parents[after]
        if (
            key in turning
            and former not in (key, None)
            and parents[key] == parents.get(former or 0) is not None
        ):
            changed[after] = parents[after] = key
    way_back = _with_ancestors((keys[-1], *turning), parents)
    staying = way_back | set(keys)
    children = defaultdict(list)
    for key, parent in parents.items():
        children[parent].append(key)
    forks = {parents[key] for key in way_back} - {None}
    waiting = [child for fork in forks for child in children[fork] if child not in staying]
    leaving = set()
    while waiting:
        key = waiting.pop()
        if key not in staying and key not in leaving:
            leaving.add(key)
            waiting += children[key]
    return Move(
        {key for key in leaving if not tree[key].abandoned},
        {key for key in staying if tree[key].abandoned},
        changed,
    )


def _with_ancestors(keys: Iterable[int], parents: dict[int, int | None]) -> set[int]:
    found: set[int] = set()
    for start in keys:
        key: int | None = start
        while key is not None and key not in found:
            found.add(key)
            key = parents[key]
    return found
