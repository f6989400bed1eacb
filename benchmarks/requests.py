"""Histories with requests and what those need, and which of them are fitted on and which reported."""

import gzip
import json
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import datasets, histories
from benchmarks.histories import Change

PUBLIC = ("preferences", "rules", "projects", "changes", "errands", "cues", "periods")
QUIZZES = tuple(datasets.LOADERS)
WRITTEN = "histories"

_REQUESTS_A_TOPIC = 4  # in `preferences`, whose three forms share their items
_FITTED_EVERY = 3  # of the topics of `preferences`, and of the histories of the other sets


class Request(NamedTuple):
    text: str
    now: str | datetime
    kind: str
    needs: list[list[str]]
    """For each need, the runs of words of which any will do."""
    evidence: list[str]
    stale: list[str]
    fitted: bool


class History(NamedTuple):
    set: str
    name: str
    messages: list[dict[str, Any]]
    requests: list[Request]
    changes: list[Change]


def plain(text: str) -> str:
    """As runs of words are compared."""
    return " " + " ".join(re.findall(r"\w+", text.lower())) + " "


def holds(text: str, runs: list[str]) -> bool:
    """`text` is plain."""
    return any(plain(run) in text for run in runs)


def load(data: Path, name: str) -> Iterator[History]:
    if name == WRITTEN:
        return map(written, (*histories.FITTED, *histories.LEFT_OUT))
    if name in QUIZZES:
        quizzes = enumerate(datasets.LOADERS[name](data / name))
        is_fitted_on = name in ("locomo", "longmemeval")
        return (
            of_quiz(name, each, fitted=is_fitted_on and number % _FITTED_EVERY == 1)
            for number, each in quizzes
        )
    return _public(data, name)


def of_quiz(name: str, history: datasets.History, *, fitted: bool) -> History:
    asked = [
        Request(each.text, each.now, "quiz", [], sorted(each.evidence), [], fitted)
        for each in history.questions
    ]
    return History(name, history.name, history.items, asked, [])


def needless() -> list[str]:
    """General knowledge and small talk, for which nothing but the profile should be shown."""
    return (histories.FOLDER / "needless.txt").read_text(encoding="utf-8").splitlines()


def written(name: str) -> History:
    history = histories.read(name)
    requests = [
        Request(text, histories.NOW, name, needs, [], [], name in histories.FITTED)
        for text, needs in history.requests
    ]
    return History(WRITTEN, name, history.messages, requests, history.changes)


def _public(data: Path, name: str) -> Iterator[History]:
    with gzip.open(data / "requests" / f"{name}.jsonl.gz", "rt", encoding="utf-8", newline="\n") as file:
        for number, history in enumerate(map(json.loads, file)):
            requests = []
            for place, asked in enumerate(history["requests"]):
                part = place // _REQUESTS_A_TOPIC if name == "preferences" else number
                is_fitted = name not in ("changes", "periods") and part % _FITTED_EVERY == 1
                needs = [[run] for run in asked.get("needs", ())]
                requests.append(
                    Request(
                        asked["text"],
                        asked["now"],
                        asked["kind"],
                        needs,
                        asked["evidence"],
                        asked.get("stale", []),
                        is_fitted,
                    )
                )
            yield History(name, history["id"], history["messages"], requests, [])
