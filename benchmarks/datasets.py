"""Public data sets as histories and questions, and which parts of them are fitted on and reported.

Labels stay in `Question`, away from the system under test.

rephrasings.json was written by a language model. It is keyed by each question's digest, and keeps the
licences of LoCoMo (CC BY-NC 4.0) and HotpotQA (CC BY-SA 4.0).
"""

import gzip
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

LOCOMO_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open domain", 4: "single hop", 5: "unanswerable"}
REALTALK_CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "commonsense"}

# The weights of importance and of feedback are fitted on LoCoMo's first conversations, so the benchmarks of
# those two leave them out.
FITTED_CONVERSATIONS = 2
HOTPOTQA_POOL_SIZE = 300  # questions
REPHRASINGS = Path(__file__).with_name("rephrasings.json")


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]
    category: str
    now: datetime
    answer: str = ""


@dataclass(frozen=True)
class History:
    name: str
    items: list[dict[str, Any]]
    """For `add_many`."""
    questions: list[Question]


def locomo(path: Path, *, unanswerable: bool = False) -> Iterator[History]:
    for file in _files(path):
        for sample in json.loads(_read(file)):
            chat, items = sample["conversation"], []
            for sitting in _sittings(chat):
                at = _time(chat[f"{sitting}_date_time"], "%I:%M %p on %d %B, %Y")
                items += [_turn(turn, turn["text"], sitting, at) for turn in chat[sitting]]
            asked = [qa for qa in sample["qa"] if (qa["category"] == 5) == unanswerable]
            yield History(sample["sample_id"], items, _questions(asked, items, LOCOMO_CATEGORIES))


def realtalk(path: Path) -> Iterator[History]:
    for file in _files(path):
        chat = json.loads(_read(file))
        items = [
            _turn(turn, turn["clean_text"], sitting, _time(turn["date_time"], "%d.%m.%Y, %H:%M:%S"))
            for sitting in _sittings(chat)
            for turn in chat[sitting]
        ]
        items = list({item["id"]: item for item in items if item["text"].strip()}.values())
        yield History(file.name.partition(".")[0], items, _questions(chat["qa"], items, REALTALK_CATEGORIES))


def longmemeval(path: Path) -> Iterator[History]:
    for row in read_lines(path):
        if row["question_id"].endswith("_abs"):
            continue
        items, evidence = [], set()
        # Numbered afresh, because the ids of the chats give the answer away.
        for number, (date, chat) in enumerate(
            zip(row["haystack_dates"], row["haystack_sessions"], strict=True)
        ):
            for place, turn in enumerate(chat):
                if turn["content"].strip():
                    id = f"{number}:{place}"
                    item = {"id": id, "text": turn["content"], "role": turn["role"], "thread": str(number)}
                    items.append(item | {"at": _time(date, _LONGMEMEVAL_TIME)})
                    if turn.get("has_answer"):
                        evidence.add(id)
        if evidence:
            now = _time(row["question_date"], _LONGMEMEVAL_TIME)
            question = Question(
                row["question"], frozenset(evidence), row["question_type"], now, str(row["answer"])
            )
            yield History(row["question_id"], items, [question])


def hotpotqa(path: Path, pool: int = 0) -> Iterator[History]:
    """The paragraphs of many questions, as unrelated documents. Pool 0 is reported, and pool 1 fitted on."""
    start = pool * HOTPOTQA_POOL_SIZE
    rows = list(read_lines(path))[start : start + HOTPOTQA_POOL_SIZE]
    now = datetime(2018, 1, 1, tzinfo=UTC)
    texts = {title: f"{title}\n{''.join(sentences)}" for row in rows for title, sentences in row["context"]}
    # Sorted, so that the order of storing does not tell which paragraphs came with one question.
    ids = {title: str(number) for number, title in enumerate(sorted(texts))}
    questions = [
        Question(
            row["question"], frozenset(ids[title] for title, _ in row["supporting_facts"]), row["type"], now
        )
        for row in rows
    ]
    yield History(
        f"pool-{start}", [{"id": id, "text": texts[t], "at": now} for t, id in ids.items()], questions
    )


LOADERS: dict[str, Callable[[Path], Iterator[History]]] = {
    "locomo": locomo,
    "realtalk": realtalk,
    "longmemeval": longmemeval,
    "hotpotqa": hotpotqa,
}
CUTOFF = {"locomo": 10, "realtalk": 10, "longmemeval": 10, "hotpotqa": 5}

_LONGMEMEVAL_TIME = "%Y/%m/%d (%a) %H:%M"


def fitted_for_feedback(data: Path) -> list[History]:
    conversations = list(locomo(data / "locomo"))
    return [*conversations[:FITTED_CONVERSATIONS], *hotpotqa(data / "hotpotqa", pool=1)]


def reported_for_feedback(data: Path) -> dict[str, list[History]]:
    conversations = list(locomo(data / "locomo"))
    return {"LoCoMo": conversations[FITTED_CONVERSATIONS:], "HotpotQA": list(hotpotqa(data / "hotpotqa"))}


def split_for_feedback(history: History) -> tuple[list[tuple[Question, str]], list[Question]]:
    """The questions that get feedback, each with its rephrasing, and the others."""
    rephrasings = json.loads(REPHRASINGS.read_bytes())
    taught = []
    others = []
    for question in history.questions:
        if rephrasing := rephrasings.get(rephrasing_key(question.text)):
            taught.append((question, rephrasing))
        else:
            others.append(question)
    return taught, others


def rephrasing_key(question: str) -> str:
    return hashlib.sha256(question.encode()).hexdigest()[:8]


def _files(path: Path) -> list[Path]:
    files = sorted(path.glob("*.json*")) if path.is_dir() else [path]
    if not files or not files[0].exists():
        raise SystemExit(f"No JSON files at {path}.")
    return files


def _read(file: Path) -> bytes:
    return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


def read_lines(path: Path) -> Iterator[Any]:
    return (json.loads(line) for file in _files(path) for line in _read(file).split(b"\n") if line.strip())


def _time(text: str, pattern: str) -> datetime:
    return datetime.strptime(text, pattern).replace(tzinfo=UTC)


def _sittings(chat: dict[str, Any]) -> list[str]:
    return sorted((key for key in chat if re.fullmatch(r"session_\d+", key)), key=lambda key: int(key[8:]))


def _turn(turn: dict[str, Any], text: str, thread: str, at: datetime) -> dict[str, Any]:
    caption = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return {
        "id": turn["dia_id"],
        "text": text + caption,
        "speaker": turn["speaker"],
        "thread": thread,
        "at": at,
    }


def _questions(asked: list[Any], items: list[dict[str, Any]], categories: dict[int, str]) -> list[Question]:
    known, now = {item["id"] for item in items}, items[-1]["at"]
    questions = []
    for qa in asked:
        cited = re.findall(r"D:?(\d+):(\d+)", " ".join(qa["evidence"]))
        if evidence := frozenset(f"D{int(sitting)}:{int(turn)}" for sitting, turn in cited) & known:
            questions.append(Question(qa["question"], evidence, categories[qa["category"]], now))
    return questions
