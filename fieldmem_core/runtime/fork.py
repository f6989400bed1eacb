"""Telling open stores of a fork, as `gunicorn --preload` makes one."""

import os
import threading
from typing import Protocol
from weakref import WeakSet


class Forkable(Protocol):
    def before_fork(self) -> None: ...

    def after_fork(self, *, child: bool) -> None: ...


_lock = threading.Lock()  # held from before a fork until after it
_watched: WeakSet[Forkable] = WeakSet()
_told: list[Forkable] = []
_registered = False


def watch(store: Forkable) -> None:
    global _registered
    with _lock:
        if not _registered and hasattr(os, "register_at_fork"):
            os.register_at_fork(
                before=_before, after_in_parent=lambda: _after(False), after_in_child=lambda: _after(True)
            )
        _registered = True
        _watched.add(store)


def _before() -> None:
    _lock.acquire()
    for store in list(_watched):
        _told.append(store)
        store.before_fork()


def _after(child: bool) -> None:
    try:
        while _told:
            _told.pop().after_fork(child=child)
    finally:
        _lock.release()
