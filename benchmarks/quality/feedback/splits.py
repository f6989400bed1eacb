"""Which histories are fitted on and reported, and which questions get feedback.

rephrasings.json was written by a language model. It is keyed by each question's digest, and keeps the
licences of LoCoMo (CC BY-NC 4.0) and HotpotQA (CC BY-SA 4.0).
"""

import hashlib
import json
from pathlib import Path

from benchmarks import datasets
from benchmarks.datasets import History, Question

_REPHRASED: dict[str, str] = json.loads(Path(__file__).with_name("rephrasings.json").read_bytes())


def fitted(data: Path) -> list[History]:
    return [*list(datasets.locomo(data / "locomo"))[:2], *datasets.hotpotqa(data / "hotpotqa", 300)]


def reported(data: Path) -> dict[str, list[History]]:
    return {
        "LoCoMo": list(datasets.locomo(data / "locomo"))[2:],
        "HotpotQA": list(datasets.hotpotqa(data / "hotpotqa")),
    }


def halves(history: History) -> tuple[list[tuple[Question, str]], list[Question]]:
    """The questions that get feedback, each with its rephrasing, and the others."""
    digests = [(q, hashlib.sha256(q.text.encode()).hexdigest()[:8]) for q in history.questions]
    taught = [(question, _REPHRASED[digest]) for question, digest in digests if digest in _REPHRASED]
    return taught, [question for question, digest in digests if digest not in _REPHRASED]
