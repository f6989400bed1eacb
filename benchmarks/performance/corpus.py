"""One history of any size, pooled from the public data sets."""

import hashlib
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.datasets import History, locomo, realtalk
from benchmarks.harness import CachedEmbedder
from benchmarks.performance.timing import HeldVectors

Item = dict[str, Any]

_SPARE = 200
_SHORT = 240  # bytes, so that two messages still make one chunk


class Corpus:
    """Every size starts with the same LoCoMo conversation; the other messages are its distractors."""

    def __init__(self, locomo_path: Path, data: Path) -> None:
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
        items = own + list(islice(self._distractors(), size - len(own)))
        now = max(item["at"] for item in items)
        return History(str(size), items, [replace(asked, now=now) for asked in self._labelled.questions])

    def questions(self) -> list[str]:
        """Distinct questions for timing, none of them among a history's labelled ones."""
        texts = {question.text for history in self._others for question in history.questions}
        fresh = sorted(texts - {question.text for question in self._labelled.questions})
        random.Random(0).shuffle(fresh)
        return fresh

    def _distractors(self) -> Iterator[Item]:
        """The chats, and then many times with another message added to each, so that no two are alike."""
        yield from self._chats
        chance = random.Random(0)
        short = [
            item for item in self._chats if len(item["text"].encode()) < _SHORT and "\n" not in item["text"]
        ]
        for copy in count():
            for item in _renamed(short, f"copy {copy}"):
                yield item | {"text": f"{item['text'].strip()}\n{chance.choice(short)['text'].strip()}"}


class ByLines:
    """A text's vector is the sum of its lines' own, since embedding 100,000 messages takes an hour."""

    identity = CachedEmbedder.identity

    def __init__(self) -> None:
        self._lines = HeldVectors()

    def __call__(self, texts: Sequence[str]) -> Any:
        lines = [text.split("\n") for text in texts]
        vectors = self._lines([line for each in lines for line in each])
        return np.add.reduceat(vectors, np.cumsum([0, *map(len, lines[:-1])]))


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
