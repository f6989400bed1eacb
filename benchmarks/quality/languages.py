"""Recall in a language that the embedder does not know, against keywords alone.

The language is made from LoCoMo by replacing each letter, so it keeps English grammar but no word that the
embedder, the stemmer or a cue knows.
"""

import argparse
import string
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
from rank_bm25 import BM25Okapi

from benchmarks.datasets import locomo
from benchmarks.harness import percent, print_table, scratch_memory, share_found
from fieldmem_core.text.terms import words

ALPHABETS = {
    "Latin, letters swapped": "ukvpiszlernbtdafxmgcohjqwy",
    "Cyrillic": "абцдефгхижклмнопщрстувшчыз",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    rows = []
    with scratch_memory() as memory:
        for language, letters in ALPHABETS.items():
            cipher = str.maketrans(string.ascii_letters, letters + letters.upper())
            results: dict[str, list[float]] = defaultdict(list)
            for history in islice(locomo(parser.parse_args().locomo), 2):
                items = [
                    item | {key: item[key].translate(cipher) for key in ("text", "speaker")}
                    for item in history.items
                ]
                space = memory.space(language + history.name)
                space.add_many(items)
                keywords = BM25Okapi(
                    [words(f"{item['speaker']} {item['text']}") for item in items], k1=1.2, b=0.5
                )
                for question in history.questions:
                    text = question.text.translate(cipher)
                    shown = {
                        "keywords": [
                            items[i]["id"] for i in np.argsort(-keywords.get_scores(words(text)))[:10]
                        ]
                    }
                    for ranking in ("vector", "hybrid", "field"):
                        shown[ranking] = [
                            hit.id for hit in space.recall(text, now=question.now, ranking=ranking)
                        ]
                    for label, ids in shown.items():
                        results[label].append(share_found(question.evidence, ids))
            rows.append([language, *map(percent, results.values())])
    print_table(["recall@10", *results], rows)


if __name__ == "__main__":
    main()
