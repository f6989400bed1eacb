"""One history of any size, pooled from the public data sets."""

import hashlib
import json
import random
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import Any

from benchmarks.datasets import History, locomo, longmemeval, realtalk
from fieldmem_core.text.chunks import chunks

Item = dict[str, Any]

_SPARE = 200


class Corpus:
    """Every size starts with the same LoCoMo conversation; the other messages are its distractors."""

    def __init__(self, locomo_path: Path, data: Path) -> None:
        self._data = data
        self._labelled, *others = locomo(locomo_path)
        self._others = others + list(realtalk(data / "realtalk"))
        chats = [item for history in self._others for item in _renamed(history.items, history.name)]
        # Kept out of every history, for the measurements that write.
        held_out = len(self._others[0].items)
        self.spare = chats[held_out - _SPARE : held_out]
        self._chats = chats[: held_out - _SPARE] + chats[held_out:]

    def history(self, size: int) -> History:
        own = self._labelled.items
        if size < len(own):
            raise SystemExit(f"A size must be at least {len(own)}, to hold one whole conversation.")
        items = own + list(islice(self._distractors(size - len(own)), size - len(own)))
        now = max(item["at"] for item in items)
        return History(str(size), items, [replace(asked, now=now) for asked in self._labelled.questions])

    def questions(self) -> list[str]:
        """Distinct questions for timing, none of them among a history's labelled ones."""
        texts = {question.text for history in self._others for question in history.questions}
        fresh = sorted(texts - {question.text for question in self._labelled.questions})
        random.Random(0).shuffle(fresh)
        return fresh

    def _distractors(self, wanted: int) -> Iterator[Item]:
        yield from self._chats
        # Whole messages before pieces of long ones, and each thread in its own order.
        pieces = self._pieces
        best = sorted(range(len(pieces)), key=lambda i: pieces[i][0])[: wanted - len(self._chats)]
        chosen = [pieces[i][1] for i in sorted(best)]
        yield from chosen
        for copy in count():
            yield from _renamed(self._chats + chosen, f"copy {copy}")

    @cached_property
    def _pieces(self) -> list[tuple[int, Item]]:
        """LongMemEval's distinct texts of one vector each, and into how many their message was cut."""
        found: dict[str, tuple[int, Item]] = {}
        for history in longmemeval(self._data / "longmemeval"):
            for item in _renamed(history.items, history.name):
                texts = chunks(item["text"])
                for place, text in enumerate(texts):
                    found.setdefault(text, (len(texts), item | {"id": f"{item['id']}.{place}", "text": text}))
        return [piece for text, piece in found.items() if text]


def spoken(item: Item) -> str:
    """What every system embeds."""
    text: str = item["text"].strip()
    return f"{item['speaker']}: {text}" if item.get("speaker") else text


def json_lines(items: list[Item]) -> str:
    return "".join(json.dumps(item | {"at": item["at"].isoformat()}) + "\n" for item in items)


def fingerprint(items: list[Item]) -> str:
    """Names a kept store, so that one built from other messages is never reused."""
    return f"{len(items)}-{hashlib.sha256(json_lines(items).encode()).hexdigest()[:8]}"


def _renamed(items: list[Item], prefix: str) -> list[Item]:
    return [item | {"id": f"{prefix}/{item['id']}", "thread": f"{prefix}/{item['thread']}"} for item in items]
