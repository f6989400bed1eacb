"""A case's tool results, given out in place of the tools' own."""

import json
import threading
from collections.abc import Iterable, Mapping
from typing import Any

from fieldmem_core.values.cases import RecordedCall

_NO_RESULT = "There is no recorded result for this call."


class Tape:
    def __init__(self, calls: Iterable[RecordedCall]) -> None:
        self._left = list(calls)
        self._lock = threading.Lock()
        self.unrecorded: list[str] = []

    def answer(self, name: str, arguments: Mapping[str, Any]) -> str:
        """Each result is given once, so repeated calls get theirs in order."""
        asked = json.loads(json.dumps(arguments, default=str))  # as a case holds them
        with self._lock:
            found = next(
                (i for i, c in enumerate(self._left) if (c.name, c.arguments) == (name, asked)), None
            )
            result = None if found is None else self._left.pop(found).result
            if result is None:
                self.unrecorded.append(name)
        return _NO_RESULT if result is None else result
