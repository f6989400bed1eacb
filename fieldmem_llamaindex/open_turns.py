"""Each conversation's unanswered turn: its question, in case the store is down, and what it was shown."""

import threading
import time
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from fieldmem_core import Message, Prompt, Receipt
from fieldmem_core.adapting import is_reply, is_stored_as_typed

_MOST = 10_000  # conversations; past this the oldest go

Key = tuple[str, str]
"""A space and a thread."""

_lock = threading.Lock()
_tools_ran: dict[str, float] = {}  # by space, when the model last used one of the memory tools


class OpenTurn(NamedTuple):
    messages: Sequence[Message] = ()
    written: bool = True
    answered: bool = False
    prompt: Prompt | None = None
    """The latest."""
    prompted_at: float = 0
    receipt: Receipt | None = None
    late: Sequence[Message] = ()
    """The finished turns before it that wait for the store."""

    @property
    def not_in_store(self) -> Sequence[Message]:
        """The store lacks them, or has them with a key masked that the model may need in this turn."""
        return () if self.written and all(map(is_stored_as_typed, self.messages)) else self.messages

    def unchangeable_prompt(self, space: str) -> Prompt | None:
        """If the model's own tool has changed what it was shown, the turn still ends on that prompt.

        The running turn's reasoning is bound to it, and an agent keeps that where no memory can drop it.
        """
        return self.prompt if _tools_ran.get(space, -1) >= self.prompted_at else None


def note_tool_use(space: str) -> None:
    with _lock:
        _put(_tools_ran, space, time.monotonic())


class OpenTurns:
    def __init__(self) -> None:
        self._turns: dict[Key, OpenTurn] = {}

    def of(self, key: Key) -> OpenTurn:
        return self._turns.get(key, OpenTurn())

    def note(self, key: Key, latest: Sequence[Message], *, written: bool, goes_on: bool = False) -> None:
        """Keep the last turn of these messages, unless it has its reply. `goes_on` is for `put`."""
        start = next((i for i in reversed(range(len(latest))) if latest[i].role == "user"), None)
        with _lock:
            old = self._turns.pop(key, OpenTurn())
            if start is None:
                return
            late = old.late if goes_on and not written else ()
            if any(map(is_reply, latest[start:])):
                late = [*late, *latest[start:]] if goes_on and not written else ()
                _put(self._turns, key, OpenTurn(answered=True, late=late))
            elif old.messages and old.messages[0] is latest[start]:
                _put(self._turns, key, old._replace(messages=latest[start:], written=written, late=late))
            else:
                _put(self._turns, key, OpenTurn(latest[start:], written, late=late))

    def note_prompt(self, key: Key, prompt: Prompt | None, receipt: Receipt) -> None:
        with _lock:
            turn = self.of(key)._replace(prompt=prompt, prompted_at=time.monotonic(), receipt=receipt)
            _put(self._turns, key, turn)

    def __deepcopy__(self, memo: object) -> Self:
        return self


def _put(values: dict[Any, Any], key: object, value: object) -> None:
    values.pop(key, None)
    values[key] = value
    if len(values) > _MOST:
        del values[next(iter(values))]
