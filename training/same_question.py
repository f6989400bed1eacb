"""Fit the chance that a question is a rephrasing of one that got feedback."""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

import fieldmem_core
from benchmarks.harness import scratch_memory
from benchmarks.quality.feedback import splits
from fieldmem_core.recall.candidates import matched
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.stages import same_question

_RIDGE = 0.01


def fit(data: Path) -> None:
    tables, targets = [], []
    with scratch_memory() as memory:
        for history in splits.fitted(data):
            space = memory.space(history.name)
            space.add_many(history.items)
            taught, others = splits.halves(history)
            of = {space.feedback(q.text, q.evidence).id: q.text for q, _ in taught}
            for question, text in (*taught, *((q, q.text) for q in others)):
                request = Request(text, 10, "field", question.now)
                with matched(memory._engine, space.name, request, [], space.name) as (_, match):
                    near, table = same_question.clues(match, same_question.wording(match))
                tables.append(table)
                targets += [of[f"repair-{each.key}"] == question.text for each in near]
    clues, wanted = np.concatenate(tables), np.array(targets)

    def loss(weights: np.ndarray) -> float:
        odds = clues @ weights
        return float((np.logaddexp(0, odds) - wanted * odds).sum() + _RIDGE * weights[1:] @ weights[1:])

    found = minimize(loss, np.zeros(clues.shape[1])).x.round(2).tolist()
    file = Path(fieldmem_core.__file__).parent / "models" / "weights.json"
    weights = json.loads(file.read_bytes()) | {"likeness": dict(zip(same_question.CLUES, found, strict=True))}
    file.write_text(json.dumps(weights, indent=2) + "\n")
    print(weights["likeness"])
