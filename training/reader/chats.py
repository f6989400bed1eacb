"""The model-written chats of `training/data/chats`, with their questions."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.datasets import History, Question

FOLDER = Path(__file__).parents[1] / "data" / "chats"


def read_all() -> Iterator[History]:
    return map(read, sorted(FOLDER.glob("*.txt")))


def read(file: Path) -> History:
    items: list[dict[str, Any]] = []
    questions = []
    for line in filter(None, file.read_text(encoding="utf-8").split("\n")):
        mark, rest = line.split(" ", 1)
        if mark == "#":
            at = datetime.fromisoformat(rest).replace(tzinfo=UTC)
        elif mark == "?":
            evidence, text = rest.split(" | ", 1)
            questions.append(Question(text, frozenset(evidence.split()), "", at + timedelta(days=1)))
        else:
            who, text = rest.split(": ", 1)
            author = "role" if who in ("user", "assistant") else "speaker"
            items.append({"id": mark, "text": text, author: who, "thread": str(at), "at": at})
    return History(file.stem, items, questions)
