"""Fit the model that tells how a user took a reply, and report on five-fold cross-validation."""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from benchmarks.harness import percent, print_table
from fieldmem_core.models import reaction
from fieldmem_core.models.reaction import CORRECTIONS, Model, Reaction
from training.statement_fit import regress

WEIGHTS = Path(reaction.__file__).with_name(reaction.FILE)
DATA = Path(__file__).with_name("data")

FOLDS = 5
_LEAST_COUNT = 3  # of a word
_RIDGE = 0.3
_FALSE_ALARMS = 0.01  # among ordinary messages; half of the 2% that is tolerable, since other writers differ


class Example(NamedTuple):
    kind: str
    reply: str
    message: str


def written() -> list[Example]:
    texts = (file.read_text(encoding="utf-8") for file in sorted(DATA.glob("reactions*.txt")))
    return [Example(*line.split(" | ")) for text in texts for line in text.splitlines()]


def fit(examples: Sequence[Example], sure: float = 1) -> dict[str, Any]:
    counts = Counter(
        word for each in examples for word in set(reaction.tokens(each.message.lower().replace("'", "")))
    )
    known = {word for word, count in counts.items() if count >= _LEAST_COUNT}
    found = [sorted(reaction.features(each.reply, each.message, known)) for each in examples]
    names = sorted(
        name for name, count in Counter(name for row in found for name in row).items() if count > 1
    )
    columns = {name: column for column, name in enumerate(names)}
    cells = [
        (1, number, columns[name]) for number, row in enumerate(found) for name in row if name in columns
    ]
    values, *places = zip(*cells, strict=True)
    matrix = csr_array((np.array(values, np.float32), places), (len(found), len(names)))
    labels = [list(Reaction).index(Reaction(each.kind)) for each in examples]
    weights, _, bias = regress(matrix, np.zeros((len(found), 0)), labels, len(Reaction), 1, _RIDGE)
    return {
        "names": np.frombuffer("\n".join(names).encode(), np.uint8),
        "weights": weights.astype(np.float16),
        "bias": bias,
        "sure": np.array(sure),
    }


def cross_validated(examples: Sequence[Example]) -> Any:
    """For each example, the chance of a correction under a model that has not seen it."""
    chances = np.zeros(len(examples))
    for fold in range(FOLDS):
        model = Model(fit([each for number, each in enumerate(examples) if number % FOLDS != fold]))
        for number in range(fold, len(examples), FOLDS):
            chances[number] = model.chances(*examples[number][1:])[: len(CORRECTIONS)].sum()
    return chances


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()
    examples = written()
    kinds = np.array([each.kind for each in examples])
    chances = cross_validated(examples)
    sure = float(np.quantile(chances[np.isin(kinds, ("other", "accepts"))], 1 - _FALSE_ALARMS))
    rows = [
        [kind.value, int((kinds == kind).sum()), percent(list(chances[kinds == kind] >= sure))]
        for kind in Reaction
    ]
    print_table(["left out", "messages", f"taken for a correction at {sure:.2f}, %"], rows)
    if arguments.write:
        np.savez_compressed(WEIGHTS, **fit(examples, sure))


if __name__ == "__main__":
    main()
