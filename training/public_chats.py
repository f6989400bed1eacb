"""Chats of public sets whose licences allow shipping what is fitted on them, less all that is reported on.

Their sentences stay in the sets. data/labels.txt has a language model's labels for some, by their digests.
"""

import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks import histories as written
from benchmarks import requests
from benchmarks.datasets import read_lines
from benchmarks.requests import History
from fieldmem_core.models.statements.form import Sentence
from fieldmem_core.text import own_words
from training import sentences
from training.sentences import Labelled

_LONGMEMEVAL_HISTORIES = 5


def digest(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:12]


def labelled(data: Path) -> list[Labelled]:
    labels = {key: rest for key, *rest in sentences.lines("labels.txt")}
    texts = {
        message["text"]
        for history in _chats(data)
        for message in history.messages
        if message["role"] == "user"
    }
    texts.update(turn["text"] for turn in sentences.objects(data, "memora"))
    found = []
    for text in sorted({said[start:stop] for said in texts for start, stop in own_words.sentences(said)}):
        if digest(text) in labels:
            kind, attribute, flags = labels[digest(text)]
            described = (None, None) if kind == "none" else (kind, attribute)
            found.append(Labelled(Sentence(text), kind != "none", *described, change=flags == "c"))
    return found


def histories(data: Path) -> list[History]:
    """To fit the judge of pairs on, with the written ones that are set aside for that."""
    chats = _chats(data)
    public = [each for each in chats if each.set == "rules"] + [
        each for each in chats if each.set != "rules"
    ][:_LONGMEMEVAL_HISTORIES]
    return [*map(requests.written, written.FITTED), *public]


@cache
def _chats(data: Path) -> list[History]:
    rules = [history for history in requests.load(data, "rules") if history.requests[0].fitted]
    return [*rules, *_longmemeval(data)]


def _longmemeval(data: Path) -> Iterator[History]:
    """Without the chats from ShareGPT, whose terms are unclear, and those that `preferences` has too."""
    reported = {
        message["text"][:200]
        for history in requests.load(data, "preferences")
        for message in history.messages
    }
    for row in read_lines(data / "longmemeval"):
        messages: list[dict[str, Any]] = []
        for name, chat in zip(row["haystack_session_ids"], row["haystack_sessions"], strict=True):
            said = [turn["content"][:200] for turn in chat if turn["role"] == "user"]
            if not name.startswith("sharegpt") and reported.isdisjoint(said):
                messages += [
                    {"id": "", "text": turn["content"], "role": turn["role"], "thread": name} for turn in chat
                ]
        if len(messages) > 100:
            yield History("longmemeval", row["question_id"], messages, [], [])
