"""Fit the chance that a question is a rephrasing of one that got feedback."""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.datasets import fitted_for_feedback, split_for_feedback
from benchmarks.harness import scratch_memory
from fieldmem_core.recall.candidates import matched
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.stages import same_question
from training.shipped import replace_weights

_RIDGE = 0.01


def fit(data: Path) -> dict[str, float]:
    tables, targets = [], []
    with scratch_memory() as memory:
        for history in fitted_for_feedback(data):
            space = memory.space(history.name)
            space.add_many(history.items)
            taught, others = split_for_feedback(history)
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
    return dict(zip(same_question.CLUES, found, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with the folders locomo and hotpotqa")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()
    fitted = {"likeness": fit(arguments.data)}
    if arguments.write:
        replace_weights(fitted)
    print(json.dumps(fitted))


if __name__ == "__main__":
    main()
