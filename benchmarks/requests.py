"""Histories with requests and what those need, and which of them are fitted on and which reported."""

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import histories
from benchmarks.histories import Change

PUBLIC = ("preferences", "rules", "projects", "changes", "errands", "cues")
WRITTEN = "histories"

_REQUESTS_A_TOPIC = 4  # in `preferences`, whose three forms share their items
_FITTED_EVERY = 3  # of the topics of `preferences`, and of the histories of the other sets


class Request(NamedTuple):
    text: str
    now: str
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
    return _public(data, name)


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
                is_fitted = name in ("preferences", "projects", "rules") and part % _FITTED_EVERY == 1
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
