"""A local language model that answers from memories. Every call is kept on disk."""

import hashlib
import json
import sqlite3
import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from benchmarks.harness import cache_folder

MODEL = "google/flan-t5-base"
PROMPTS = {
    "conclude": '{memories}\n\nBased on the paragraph above can we conclude that "{claim}"? Yes or no?',
    "true": "{memories}\n\nIs it true that {claim}?",
}
PROMPT = "true"
_QUESTION = "{memories}\n\nAnswer the question: {question}"


@dataclass(frozen=True)
class Answer:
    probability: float
    """Of the expected answer."""
    right: bool
    tokens: int
    """Of the prompt."""


def judge(claim: str, memories: Sequence[str], supported: bool, prompt: str) -> Answer:
    """The model sees no label: `supported` only scores its choice between yes and no."""
    text = PROMPTS[prompt].format(memories="\n".join(memories), claim=claim.rstrip(" .")).strip()
    yes, tokens = _cached(text, None)
    probability = yes if supported else 1 - yes
    return Answer(probability, probability > 0.5, tokens)


def answer(question: str, memories: Sequence[str], expected: str) -> Answer:
    """`right` if greedy decoding would give exactly `expected`, which one forced pass can tell."""
    text = _QUESTION.format(memories="\n".join(memories), question=question).strip()
    return Answer(*_cached(text, expected))


_lock = threading.Lock()


def _cached(text: str, target: str | None) -> Any:
    key = hashlib.sha256(json.dumps([MODEL, "int8", text, target]).encode()).digest()[:16]
    with _lock, _calls() as db:
        if row := db.execute("SELECT result FROM calls WHERE key=?", (key,)).fetchone():
            return json.loads(row[0])
        result = _forward(text, target)
        db.execute("INSERT OR IGNORE INTO calls VALUES(?, ?)", (key, json.dumps(result)))
        return result


def _forward(text: str, target: str | None) -> list[Any]:
    import torch

    tokenizer, model = _model()
    prompt = tokenizer(text, return_tensors="pt")
    tokens = prompt.input_ids.shape[1]
    with torch.inference_mode():
        if target is None:
            chances = model(**prompt, decoder_input_ids=torch.tensor([[0]])).logits[0, 0].softmax(-1)
            yes, no = (
                sum(chances[tokenizer(word).input_ids[0]].item() for word in words)
                for words in (("Yes", "yes"), ("No", "no"))
            )
            return [yes / (yes + no), tokens]
        labels = tokenizer(target, return_tensors="pt").input_ids
        output = model(**prompt, labels=labels)
        # Per token, or a long answer's probability would be zero whatever the memories.
        return [(-output.loss).exp().item(), bool((output.logits.argmax(-1) == labels).all()), tokens]


@cache
def _calls() -> sqlite3.Connection:
    cache_folder().mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(cache_folder() / "solver.sqlite", timeout=600, check_same_thread=False)
    db.execute("PRAGMA journal_mode=WAL")
    db.execute("CREATE TABLE IF NOT EXISTS calls(key BLOB PRIMARY KEY, result TEXT)")
    return db


@cache
def _model() -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    torch.set_num_threads(1)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL).eval()
    with warnings.catch_warnings(action="ignore"):
        # 8 bits for speed, except in the layers whose inputs have outliers too large for that.
        layers = {
            name: torch.ao.quantization.per_channel_dynamic_qconfig
            for name, layer in model.named_modules()
            if isinstance(layer, torch.nn.Linear) and not name.endswith(".wo")
        }
        torch.ao.quantization.quantize_dynamic(model, layers, inplace=True)
    return AutoTokenizer.from_pretrained(MODEL), model


def load() -> None:
    """Load the model now, so that no replay waits for it."""
    _model()
