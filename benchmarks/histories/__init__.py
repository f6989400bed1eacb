"""Reading the model-written histories, whose format README.md describes."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

FOLDER = Path(__file__).parent
FITTED = ("nurse", "developer", "student", "retiree")
LEFT_OUT = ("manager", "freelancer")
"""No weight is fitted on these, but settings were chosen with them in view."""
UNSEEN = "unseen"
NOW = "2025-07-08T09:00"


class Change(NamedTuple):
    old: list[str]
    new: list[str]


class Request(NamedTuple):
    text: str
    needs: list[list[str]]
    """For each need, the runs of words of which any will do."""


@dataclass
class History:
    messages: list[dict[str, Any]] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)


def read(name: str) -> History:
    history = History()
    sitting = ""
    for number, line in enumerate((FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()):
        mark, _, rest = line.partition(" ")
        if mark == "#":
            sitting = rest
        elif mark in ("U:", "A:"):
            message = {"id": f"m{number}", "text": rest.replace("\\n", "\n"), "thread": sitting}
            message["role"] = "user" if mark == "U:" else "assistant"
            message["at"] = datetime.fromisoformat(sitting) + timedelta(seconds=number)
            history.messages.append(message)
        elif mark == "!":
            history.changes.append(Change(*(side.split(" ;; ") for side in rest.split(" => "))))
        elif mark == "?":
            text, _, needs = rest.rpartition(" | ")
            history.requests.append(Request(text, [need.split(" // ") for need in needs.split(" ;; ")]))
    return history
