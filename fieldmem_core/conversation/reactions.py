"""Learning from how the user took a reply: a correction, a complaint, or approval."""

import logging
import re
from collections.abc import Container, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from fieldmem_core.conversation.log import TurnLog
from fieldmem_core.errors import FieldMemError
from fieldmem_core.feedback import corrected, repairs
from fieldmem_core.feedback.links import link
from fieldmem_core.index.sittings import SITTING_GAP
from fieldmem_core.lessons import casebook, drafts, utility
from fieldmem_core.memories import provenance
from fieldmem_core.models import reaction
from fieldmem_core.models.reaction import Reaction
from fieldmem_core.runtime.transactions import Snapshot, Transaction
from fieldmem_core.skills import advice, episodes
from fieldmem_core.store.tables import links, turns
from fieldmem_core.store.tables import repairs as repair_rows
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.store.tables.records import Archived, RecordRow
from fieldmem_core.store.tables.repairs import Action, RepairLink

logger = logging.getLogger("fieldmem")

_SECOND_THOUGHT = re.compile(r"\W*(?:no|wait|sorry|oops|actually|i meant?)\b", re.IGNORECASE)


class _Turn(NamedTuple):
    """The one that the user reacts to."""

    said: Sequence[int]
    """The records of its question and its replies."""
    question: RecordRow
    reply: RecordRow
    fed: list[RecordRow]
    episode: RecordRow | None


def heed(log: TurnLog, turn: int, message: RecordRow) -> None:
    """After the user's `message` is stored. `turn` is the one before it."""
    try:
        _heed(log, turn, message)
    except FieldMemError as error:  # the turn is stored, so its commit must not fail
        logger.warning("Nothing was learned from the user's last message. %s", error)


def follow(tx: Transaction, log: TurnLog, replied_to: Mapping[int, int], said: Container[int]) -> None:
    """Before records are abandoned or resumed: what was learned from one holds only while it is `said`.

    `replied_to` has the turn before each of them.
    """
    messages = [row for row in tx.by_key(sorted(replied_to)).values() if row.role == "user"]
    for message in reversed(messages):
        if message.key not in said:
            _take_back(tx, log, replied_to[message.key], message)
    for message in messages:
        if message.key in said and message.archived is Archived.ABANDONED:
            tx.after_commit(partial(heed, log, replied_to[message.key], message))


def _take_back(tx: Transaction, log: TurnLog, turn: int, message: RecordRow) -> None:
    for repair in repair_rows.of_reactions(tx.db, [message.key]):
        if not repair.undone:  # one that is stays, so that it is not made again
            provenance.remove(tx, [lesson.key for lesson in repairs.remove(tx, repair.key)])
    if episode := _episode(tx, turns.exchange(tx.db, log.key, turn)):
        episodes.lift_doubt(tx, episode)


def _episode(snapshot: Snapshot, said: Sequence[int]) -> RecordRow | None:
    made = snapshot.by_key(links.targets(snapshot.db, said[:1], LinkKind.WRITTEN_FROM)).values()
    return max((row for row in made if row.is_episode), key=lambda row: row.key, default=None)


def _heed(log: TurnLog, turn: int, message: RecordRow) -> None:
    space = log.space
    with space.read() as snapshot:
        key = turns.record_of(snapshot.db, turn)
        reply = snapshot.by_key([key]).get(key) if key else None
        if not (reply and reply.is_assistant and abs(message.at - reply.at) <= SITTING_GAP):
            return
        kind = reaction.read(reply.text, message.text)
        # "No wait, it's Lee" follows an apology, but is about the reply before that.
        may_amend = _SECOND_THOUGHT.match(message.text) or kind is Reaction.CORRECTS
        said = turns.exchange(snapshot.db, log.key, turn) if may_amend or kind is not Reaction.OTHER else []
        if len(said) < 2 or repair_rows.of_reactions(snapshot.db, [message.key]):
            return
        fed = snapshot.by_key(links.sources(snapshot.db, said[1:], LinkKind.FED)).values()
        episode = _episode(snapshot, said)
        before = _Turn(said, snapshot.by_key(said[:1])[said[0]], reply, list(fed), episode)
        first_question = _corrected_question(snapshot, before.question) if may_amend else None
    if before.question.speaker != message.speaker:  # in a group, it is for the asker to say
        return
    if first_question and corrected.overrules(message, before.question):
        _amend(log, first_question, before, message)
        return
    if kind is Reaction.OTHER:
        return
    taught = [row for row in before.fed if advice.kind_of(row) == advice.FROM_USER]
    if episode or taught or space.settings.learn != "off":
        with space.write(create=False) as tx:
            _note_outcome(tx, log, before, taught, kind)
    if kind in (Reaction.CORRECTS, Reaction.DENIES):
        _correct(log, before, message)
    elif kind is Reaction.METHOD:
        repairs.of_reaction(
            space, before.question, before.said, message, lambda tx: _teach(tx, before, message)
        )


def _note_outcome(
    tx: Transaction, log: TurnLog, before: _Turn, taught: list[RecordRow], kind: Reaction
) -> None:
    is_accepted = kind is Reaction.ACCEPTS
    casebook.note_verdict(tx, before.reply.key, is_accepted)
    if kind not in (Reaction.CORRECTS, Reaction.DENIES):  # a wrong fact is no lesson's fault
        utility.credit(tx, taught, float(is_accepted))
    if before.episode and not is_accepted:
        for row in tx.by_key([before.episode.key]).values():
            episodes.doubt(tx, row)
            log.note_something_to_learn(tx)


def _correct(log: TurnLog, before: _Turn, message: RecordRow) -> None:
    """Where no stored fact fed the reply, the correction is still what that question gets from now on."""
    facts = corrected.find(log.space, before.question, before.reply, message, before.fed)
    repairs.of_reaction(
        log.space, before.question, before.said, message, lambda tx: corrected.replace(tx, facts, message)
    )


def _corrected_question(snapshot: Snapshot, message: RecordRow) -> RecordRow | None:
    """The question whose answer this message corrected, if it did."""
    made = [row for row in repair_rows.of_reactions(snapshot.db, [message.key]) if not row.undone]
    linked = repair_rows.links_of(snapshot.db, [row.key for row in made])
    on_facts = [row for row in made if all(each.action is not Action.TEACH for each, _ in linked[row.key])]
    return next(iter(snapshot.by_key([row.origin for row in on_facts if row.origin]).values()), None)


def _amend(log: TurnLog, question: RecordRow, before: _Turn, message: RecordRow) -> None:
    """The user corrects their own correction."""
    first = [corrected.Fact(before.question, None)]
    exchange = [question.key, *before.said[1:]]
    repairs.of_reaction(
        log.space, question, exchange, message, lambda tx: corrected.replace(tx, first, message)
    )


def _teach(tx: Transaction, before: _Turn, message: RecordRow) -> list[RepairLink]:
    steps = episodes.detail_of(before.episode)["steps"] if before.episode else []
    tools = [step.partition("(")[0] for step in steps[-1:]]  # the last call is the one that did it
    lesson = drafts.from_correction(tx, before.question, message, tools, before.reply.private)
    return [link(lesson, Action.TEACH)]
