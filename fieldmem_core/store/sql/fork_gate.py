"""A gate that any number of threads pass at once, and that can be shut until all have left."""

import threading
import time


class ForkGate:
    def __init__(self) -> None:
        self._changed = threading.Condition(threading.Lock())
        self._depths: dict[int, int] = {}  # by thread
        self._shut = 0

    def __enter__(self) -> None:
        me = threading.get_ident()
        with self._changed:
            while self._shut and me not in self._depths:
                self._changed.wait()
            self._depths[me] = self._depths.get(me, 0) + 1

    def __exit__(self, *_: object) -> None:
        me = threading.get_ident()
        with self._changed:
            depth = self._depths.pop(me, 1) - 1
            if depth > 0:
                self._depths[me] = depth
            elif self._shut:
                self._changed.notify_all()

    def shut(self, seconds: float) -> None:
        """Returns once no other thread is inside, or after `seconds`."""
        deadline = time.monotonic() + seconds
        me = {threading.get_ident()}
        with self._changed:
            self._shut += 1
            while not self._changed.wait_for(lambda: self._depths.keys() <= me, 0.2):
                if time.monotonic() > deadline:
                    return
                # A thread inside may be waiting for a lock that one outside holds.
                self._shut -= 1
                self._changed.notify_all()
                self._changed.wait(0.01)
                self._shut += 1

    def open(self) -> None:
        with self._changed:
            self._shut -= 1
            self._changed.notify_all()
