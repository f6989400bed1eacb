"""Fit every weight of the ranking, and report on histories left out of the fit."""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

from benchmarks.datasets import FITTED_CONVERSATIONS
from benchmarks.harness import percent, print_table
from fieldmem_core.recall.rankers.features import GAINS, SOURCES
from fieldmem_core.recall.rankers.neighbourhood import EDGES
from fieldmem_core.retention.importance import OF_PLACE, OF_TEXT
from fieldmem_core.values.arrays import logistic
from training.examples import FOLDS, NEVER_FITTED, NEVER_REPORTED, Asked, Collected, collect
from training.field_fit import NAMES, Examples
from training.shipped import replace_weights

SHARES = {"locomo": 0.5, "realtalk": 0.2, "longmemeval": 0.15, "hotpotqa": 0.15}
ABLATIONS = {
    "all edges": tuple(EDGES),
    "edges along the conversation": ("next_turn", "answer", "previous_turn"),
    "names": ("shared_name", "subject", "subject_named"),
    "words of nearby turns": ("words_before", "words_around"),
    "the conversation around a turn": (
        *("next_turn", "answer", "previous_turn"),
        *("words_before", "words_around", "sitting_keywords", "sitting_meaning"),
    ),
    "the sitting": ("sitting_keywords", "sitting_meaning"),
    "dates": ("said_then", "said_near_then", "speaks_of_then", "tells_when"),
    "who spoke": ("speaker_named", "speaker_named_first", "assistant", "assistant_asked"),
    "salience": ("first_person", "opens_sitting", "has_name", "has_number", "asking"),
}


class Ranking:
    def __init__(self, examples: Examples) -> None:
        self.examples = examples
        self.dataset = np.array([example.dataset for example in examples.examples])
        self.fold = np.array([example.fold for example in examples.examples])
        category = np.array([example.category for example in examples.examples])
        self.columns = {name: (self.dataset == name) & (self.fold != NEVER_REPORTED) for name in SHARES}
        self.columns["locomo multi-hop"] = self.columns["locomo"] & (category == "multi-hop")

    def fit(self, left_out: int | None = None, **options: Any) -> Any:
        used = (self.fold != NEVER_FITTED) & (self.fold != left_out)
        sizes = Counter(self.dataset[used])
        importance = [
            SHARES[name] / sizes[name] if use else 0 for name, use in zip(self.dataset, used, strict=True)
        ]
        return self.examples.fit(np.array(importance, np.float32), **options)

    def held_out(self) -> Any:
        """Each question's recall, under weights fitted without its history."""
        found = np.zeros(len(self.fold))
        for fold in range(FOLDS):
            mine = (self.fold == fold) | ((self.fold < 0) & (fold == 0))
            found[mine] = self.examples.recall(self.fit(fold))[mine]
        return found

    def row(self, label: str, found: Any, *, interval: bool = False) -> list[str]:
        return [label, *(percent(found[mask], interval=interval) for mask in self.columns.values())]


def logistic_fit(features: Any, truth: Any, importance: Any, ridge: float = 1e-4) -> Any:
    share = importance / importance.sum()

    def loss(values: Any) -> tuple[float, Any]:
        odds = features @ values
        value = share @ (np.logaddexp(0, odds) - truth * odds) + ridge * values @ values
        return float(value), (share * (logistic(odds) - truth)) @ features + 2 * ridge * values

    return minimize(loss, np.zeros(features.shape[1]), jac=True, options={"gtol": 1e-7}).x


def fit_importance(asked: Sequence[Asked]) -> dict[str, dict[str, float]]:
    """What makes a message evidence for some question: first its text, then its place."""
    truth, sizes = np.concatenate([each.needed for each in asked]), Counter[tuple[str, bool]]()
    for each in asked:
        sizes[each.dataset, True] += each.needed.sum()
        sizes[each.dataset, False] += (~each.needed).sum()
    # Sets differ in how much of them is asked about, so each is weighted to three in ten.
    weight = np.concatenate(
        [
            np.where(a.needed, 0.3 / sizes[a.dataset, True], 0.7 / sizes[a.dataset, False])
            * SHARES[a.dataset]
            for a in asked
        ]
    )
    text, place = (
        np.vstack([each.text_features for each in asked]),
        np.vstack([each.place_features for each in asked]),
    )
    of_text = logistic_fit(text, truth, weight)
    place[:, OF_PLACE.names.index("importance")] = text @ of_text
    of_place = logistic_fit(place, truth, weight)
    return {
        "importance": dict(zip(OF_TEXT.names, of_text, strict=True)),
        "salience": dict(zip(OF_PLACE.names, of_place, strict=True)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"a folder with the folders {', '.join(SHARES)}")
    parser.add_argument("--ablate", action="store_true", help="also fit without each group of signals")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()
    report(collect(arguments.data), ablate=arguments.ablate, write=arguments.write)


def report(collected: Collected, *, ablate: bool, write: bool) -> None:
    ranking = Ranking(Examples(collected.examples))
    values, found = ranking.fit(), ranking.held_out()
    rows = [
        ranking.row("held out", found, interval=True),
        ranking.row("fitted on all", ranking.examples.recall(values)),
    ]
    for label, names in ABLATIONS.items() if ablate else ():
        without = ranking.fit(start=values, without=names, steps=30)
        rows.append(ranking.row(f"refitted without {label}", ranking.examples.recall(without)))
    print_table(["recall", *ranking.columns], rows)
    named = dict(zip(NAMES, values, strict=True))
    groups = {"sources": SOURCES.names, "gains": GAINS.names, "edges": EDGES}
    fitted = {group: {name: named[name] for name in names} for group, names in groups.items()}
    # The benchmark of capacity reports on the LoCoMo conversations that are left out here.
    fitted |= fit_importance(
        [a for a in collected.asked if a.dataset != "locomo" or a.fold < FITTED_CONVERSATIONS]
    )
    rounded = {
        group: {name: round(float(value), 2) for name, value in each.items()}
        for group, each in fitted.items()
    }
    if write:
        replace_weights(rounded)
    print(json.dumps(rounded))


if __name__ == "__main__":
    main()
