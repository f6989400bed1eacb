"""Fit the chance that a question is a rephrasing of one that got feedback."""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.datasets import fitted_for_feedback, split_for_feedback
from benchmarks.harness import scratch_memory
from fieldmem_core.recall.stages import same_question
from training.examples import candidates_for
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
                with candidates_for(space, text, question.now) as found:
                    pairs = same_question.nearest_pairs(found, same_question.question_key(found))
                tables.append(same_question.LIKENESS.measure(pairs, len(pairs.repairs)).T)
                targets += [of[f"repair-{each.key}"] == question.text for each in pairs.repairs]
    features, wanted = np.concatenate(tables), np.array(targets)

    def loss(weights: np.ndarray) -> float:
        odds = features @ weights
        return float((np.logaddexp(0, odds) - wanted * odds).sum() + _RIDGE * weights[1:] @ weights[1:])

    fitted = minimize(loss, np.zeros(features.shape[1])).x.round(2).tolist()
    return dict(zip(same_question.LIKENESS.names, fitted, strict=True))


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
