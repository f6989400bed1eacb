"""Letting a summary stand for the older turns of a window."""

import logging
from collections.abc import Sequence

from fieldmem_core.conversation import summary, trim
from fieldmem_core.conversation.log import TurnLog, from_window
from fieldmem_core.errors import ModelError, StoreError
from fieldmem_core.runtime.open_store import OpenStore
from fieldmem_core.store.tables import windows
from fieldmem_core.values.messages import Message, last_turn_start
from fieldmem_core.values.receipt import Receipt, Room

logger = logging.getLogger("fieldmem")


def if_outgrown(log: TurnLog, receipt: Receipt | None) -> None:
    """Once the turns outgrow their room in the last prompt, fold the older half into the summary.

    Until then `prepare` summarises what does not fit by itself, so a fold that is left out loses nothing.
    """
    room = (receipt and receipt._room) or log.space.store.rooms.get(log.key)
    if room is None or room.summary <= 0:
        return
    try:
        _fold(log, room)
    except (ModelError, StoreError) as error:  # the turn is stored, so its commit must not fail
        logger.warning("The window is folded by a later turn. %s", error)


def _fold(log: TurnLog, room: Room) -> None:
    count = log.space.store.count_tokens
    with log.space.read() as snapshot:
        window = windows.state(snapshot.db, log.key)
        entries = windows.entries(snapshot.db, log.key)
    pairs = [(message, entry) for message, entry in from_window(entries) if message.role != "system"]
    messages = [message for message, _ in pairs]
    if trim.cost(messages, count) <= room.turns:
        return
    staying_from = min(trim.first_that_fits(messages, room.turns // 2, count), last_turn_start(messages))
    if staying_from == 0:
        return
    text = _summarise(log.space.store, window.summary or "", messages[:staying_from], room.summary)
    with log.space.write(create=False) as tx:
        # The LLM took its time. If a turn was forgotten or folded meanwhile, a later commit folds again.
        if windows.entries(tx.db, log.key)[: len(entries)] == entries:
            windows.fold(tx.db, log.key, [entry.place for _, entry in pairs[:staying_from]], text)


def _summarise(store: OpenStore, old: str, leaving: Sequence[Message], budget: int) -> str:
    if store.llm:
        try:
            if text := summary.by_llm(store.llm, old, leaving, budget, store.count_tokens):
                return text
        except ModelError as error:
            logger.warning("Summarised extractively instead. %s", error)
    return summary.extractive(old, leaving, budget, store.count_tokens)
