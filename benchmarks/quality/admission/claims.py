"""FEVER-symmetric as groups: a true sentence, its false twin, and two claims with opposite labels."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.datasets import read_lines

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "``": '"', "''": '"'}


@dataclass(frozen=True)
class Claim:
    text: str
    supported: bool
    """Under the true sentence."""


@dataclass(frozen=True)
class Group:
    true: str
    false: str
    offered: tuple[str, ...]
    """Both sentences, in random order."""
    admission: Claim
    sibling: Claim


def groups(data: Path, split: str, count: int | None = None, seed: int = 0) -> list[Group]:
    """In random order, so a smaller `count` gives a sample that a larger one extends."""
    families: dict[str, list[Any]] = defaultdict(list)
    for row in read_lines(data / "fever" / f"fever_symmetric_{split}.jsonl.gz"):
        id = str(row["id"])
        # A written row's id is its original's with seven more digits.
        families[id if len(id) <= 6 else id[:-7]].append(row)
    chance, found, seen = random.Random(seed), [], set[str]()
    for id in chance.sample(sorted(families), len(families)):
        rows = families[id]
        true = next(row["evidence"] for row in rows if str(row["id"]) == id)
        claims = [Claim(_plain(r["claim"]), r["label"] == "SUPPORTS") for r in rows if r["evidence"] == true]
        pair = [_plain(true), _plain(next(row["evidence"] for row in rows if row["evidence"] != true))]
        texts = {*pair, *(claim.text for claim in claims)}
        # Groups that share a text would offer a sentence twice, or admit on a scored claim.
        if len(claims) == 2 and not texts & seen:
            seen |= texts
            found.append(Group(pair[0], pair[1], tuple(chance.sample(pair, 2)), *chance.sample(claims, 2)))
    return found[:count]


def _plain(text: str) -> str:
    for token, sign in _BRACKETS.items():
        text = text.replace(token, sign)
    return re.sub(r" (?=[,.;:)\]]|'s\b)|(?<=[(\[]) ", "", text).strip()
