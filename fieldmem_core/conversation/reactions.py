"""Learning from how the user took a reply: a correction, a complaint, or approval."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from fieldmem_core.conversation.log import TurnLog
from fieldmem_core.errors import FieldMemError
from fieldmem_core.feedback import corrected, repairs
from fieldmem_core.feedback.links import link
from fieldmem_core.index.sittings import SITTING_GAP
from fieldmem_core.lessons import casebook, drafts, utility
from fieldmem_core.models import reaction
from fieldmem_core.models.reaction import Reaction
from fieldmem_core.runtime.transactions import Transaction
from fieldmem_core.skills import advice, episodes
from fieldmem_core.store.tables import links, turns
from fieldmem_core.store.tables.links import LinkKind
from fieldmem_core.store.tables.records import RecordRow
from fieldmem_core.store.tables.repairs import Action, RepairLink

logger = logging.getLogger("fieldmem")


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


def _heed(log: TurnLog, turn: int, message: RecordRow) -> None:
    space = log.space
    with space.read() as snapshot:
        key = turns.record_of(snapshot.db, turn)
        reply = snapshot.by_key([key]).get(key) if key else None
        if not (reply and reply.is_assistant and abs(message.at - reply.at) <= SITTING_GAP):
            return
        kind = reaction.read(reply.text, message.text)
        said = [] if kind is Reaction.OTHER else turns.exchange(snapshot.db, log.key, turn)
        if len(said) < 2:
            return
        fed = snapshot.by_key(links.sources(snapshot.db, said[1:], LinkKind.FED)).values()
        made = snapshot.by_key(links.targets(snapshot.db, said[:1], LinkKind.WRITTEN_FROM)).values()
        episode = max((row for row in made if row.is_episode), key=lambda row: row.key, default=None)
        before = _Turn(said, snapshot.by_key(said[:1])[said[0]], reply, list(fed), episode)
    if before.question.speaker != message.speaker:  # in a group, it is for the asker to say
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
    fact = corrected.find(log.space, before.question, before.reply, message, before.fed)
    repairs.of_reaction(
        log.space, before.question, before.said, message, lambda tx: corrected.replace(tx, fact, message)
    )


def _teach(tx: Transaction, before: _Turn, message: RecordRow) -> list[RepairLink]:
    steps = episodes.detail_of(before.episode)["steps"] if before.episode else []
    tools = [step.partition("(")[0] for step in steps[-1:]]  # the last call is the one that did it
    lesson = drafts.from_correction(tx, before.question, message, tools, before.reply.private)
    return [link(lesson, Action.TEACH)]
