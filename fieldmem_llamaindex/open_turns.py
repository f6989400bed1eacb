"""Each user's unanswered turn, so that the model gets its question even when the store is down."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

from fieldmem_core import Message
from fieldmem_core.adapting import is_reply

_MOST = 10_000  # spaces; past this the oldest go


class OpenTurn(NamedTuple):
    messages: Sequence[Message] = ()
    written: bool = True
    answered: bool = False

    @property
    def unwritten(self) -> Sequence[Message]:
        return () if self.written else self.messages


class OpenTurns:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_space: dict[str, OpenTurn] = {}

    def of(self, space: str) -> OpenTurn:
        with self._lock:
            return self._by_space.get(space, OpenTurn())

    def note(self, space: str, latest: Sequence[Message], *, written: bool) -> None:
        """Keep the last turn of these messages, unless it has its reply."""
        start = next((i for i in reversed(range(len(latest))) if latest[i].role == "user"), None)
        with self._lock:
            self._by_space.pop(space, None)
            if start is not None and not any(map(is_reply, latest[start:])):
                self._by_space[space] = OpenTurn(latest[start:], written)
            elif start is not None:
                self._by_space[space] = OpenTurn(answered=True)
            if len(self._by_space) > _MOST:
                del self._by_space[next(iter(self._by_space))]
