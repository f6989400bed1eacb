"""What the copies of one FieldChatMemory share within a process."""

import threading
from collections.abc import Mapping
from typing import Any, Self
from weakref import WeakValueDictionary

from fieldmem_core.adapting import Binding
from fieldmem_llamaindex.open_turns import OpenTurns

_lock = threading.Lock()
_states: "WeakValueDictionary[str, SharedState]" = WeakValueDictionary()


class SharedState:
    """A copy takes this over from its original, which keeps a `space_from` function alive."""

    def __init__(self) -> None:
        self.bound: Binding | None = None
        self.open_turns = OpenTurns()

    @staticmethod
    def named(key: str) -> "SharedState":
        with _lock:
            return _states.setdefault(key, SharedState())

    def binding(self, saved: Mapping[str, Any]) -> Binding:
        # On first use, not when restored: opening a store would block the event loop.
        if self.bound is None:
            self.bound = Binding.from_dict(saved)
        return self.bound

    def __deepcopy__(self, memo: object) -> Self:
        return self
