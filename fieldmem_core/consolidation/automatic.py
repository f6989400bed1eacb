"""What a space learns without being asked: skills from adapters' episodes, and verdicts on drafted lessons.

It merges nothing, lets nothing fade and writes no reflection. Only replays call a model.
"""

import logging
from contextlib import ExitStack
from functools import partial

from fieldmem_core.consolidation import distil
from fieldmem_core.errors import BusyError, FieldMemError, ModelError
from fieldmem_core.lessons import verify
from fieldmem_core.runtime.open_store import OpenStore
from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.store.tables import records, spaces
from fieldmem_core.values import checks

log = logging.getLogger("fieldmem")

_LEAST_NEW = 2  # episodes
# Distilling reads all episodes. It waits until this share of them is new, so each costs the same on average.
_SHARE_NEW = 1 / 8
_LOCKS = 64
_LOCK_SECONDS = 0.01


def in_the_next_pause(space: SpaceHandle) -> None:
    """After an adapter's turn. The work has a thread of its own, so that no embedding waits for it."""
    store = space.store
    store.worker.later(f"learn {space.name}", partial(store.jobs.put, partial(_logging_failure, space)))


def all_that_is_due(store: OpenStore) -> None:
    with store.database.read() as db:
        names = {*spaces.unlearned(db), *store.replayers}
    for name in sorted(names):
        _logging_failure(SpaceHandle(store, name))


def _logging_failure(space: SpaceHandle) -> None:
    try:
        _learn(space)
    except FieldMemError as error:
        log.warning("Learning from a space's turns is put off. %s", error)


def _learn(space: SpaceHandle) -> None:
    run = space.store.replayers.get(space.name)
    if not (_due(space) or (run and verify.has_work(space))):
        return
    database = space.store.database
    with ExitStack() as held:
        try:
            # A few locks serve all spaces, since each is a file.
            held.enter_context(
                database.lock(f"learn-{database.digest(space.name)[0] % _LOCKS}", _LOCK_SECONDS)
            )
        except BusyError:
            log.info("Another worker is learning. What is left is taken up after the next turn.")
            return
        if new := _due(space):
            _, errors = distil.distil(space, checks.to_datetime(space.clock().now), None, None, by_llm=False)
            if errors:
                raise ModelError(errors[0])
            with space.write(create=False, durable=False) as tx:
                spaces.add_unlearned(tx.db, tx.key, -new)
        if run:
            verify.drafts(space, run)


def _due(space: SpaceHandle) -> int:
    """How many episodes are new, if they are enough."""
    with space.read() as snapshot:
        new = spaces.unlearned(snapshot.db, space.name).get(space.name, 0)
        is_enough = new >= _LEAST_NEW and new >= _SHARE_NEW * records.episode_count(snapshot.db, snapshot.key)
    return new if is_enough else 0
