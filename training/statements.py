"""Fit the models that find statements and judge pairs of them.

A tenth of the examples is left out, to report on.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import rankdata

from benchmarks import histories, requests
from benchmarks.harness import CachedEmbedder, print_table
from fieldmem_core.models.statements import pairs as pair_model
from fieldmem_core.models.statements import shipped
from fieldmem_core.models.statements.head import Head
from fieldmem_core.models.statements.reader import Reader
from training import frames, pair_fit, public_chats, sentences
from training.sentences import Labelled, LabelledPair, is_held_out
from training.statement_fit import Embed, Inputs, fit_reader

WEIGHTS = Path(shipped.__file__).with_name(shipped.FILE)
_IN_EIGHT_BITS = ("form", "rarity", "voters", "sample_odds")


def packed(weights: dict[str, Any]) -> dict[str, Any]:
    stored = {}
    for name, values in weights.items():
        if isinstance(values, list):
            stored[name] = np.frombuffer("\n".join(values).encode(), np.uint8)
        elif name in _IN_EIGHT_BITS:
            stored[f"{name}_scale"] = np.maximum(np.abs(values).max(axis=0), 1e-9).astype(np.float32) / 127
            stored[name] = np.round(values / stored[f"{name}_scale"]).astype(np.int8)
        else:
            stored[name] = np.asarray(values, np.float32)
    return stored


def scores(reader: Reader, by: Head, examples: Sequence[Labelled], embed: Embed) -> list[str]:
    readings = reader.read(
        [each.sentence for each in examples], embed([each.sentence.whole for each in examples]), by
    )
    lasts = np.array([each.lasts for each in examples])
    chances = np.array([reading.lasting for reading in readings])
    area = (rankdata(chances)[lasts].mean() - (lasts.sum() + 1) / 2) / (~lasts).sum()
    described = [(each, reading) for each, reading in zip(examples, readings, strict=True) if each.lasts]
    kind = np.mean([each.kind == reading.kind for each, reading in described])
    attribute = np.mean([each.attribute == reading.attribute for each, reading in described])
    return [f"{100 * value:.1f}" for value in (area, np.mean((chances > 0.5) == lasts), kind, attribute)]


def report_pairs(reader: Reader, labelled: Sequence[LabelledPair], embed: Embed) -> None:
    sets = {
        "pairs": list(pair_fit.among_strangers(labelled, reader, embed)),
        "histories": [
            each
            for name in histories.LEFT_OUT
            for each in pair_fit.in_history(requests.written(name), reader, embed)
        ],
    }
    rows = [[least] for least in (0.03, 0.05, 0.1, 0.2, 0.5, 0.8, 0.9, 0.95)]
    for examples in sets.values():
        chances = np.array(
            [each.replaces for each in pair_model.judge([each.pair for each in examples], reader.weights)]
        )
        replaces = np.array(["replaces" in each.labels for each in examples])
        for row in rows:
            is_called = chances >= row[0]
            right = np.count_nonzero(replaces & is_called)
            row += [f"{right} of {is_called.sum()}", f"{100 * right / replaces.sum():.1f}"]
    print_table(
        ["least chance", *(f"{name}: {what}" for name in sets for what in ("right", "% found"))], rows
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with the folder statements")
    parser.add_argument("--ablate", action="store_true", help="also fit without each part")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()
    embed = CachedEmbedder()
    written = sentences.written() + public_chats.labelled(arguments.data)
    held_out = [each for each in written if is_held_out(each.sentence)]
    own = [each for each in written if not is_held_out(each.sentence)]
    own += frames.sentences()
    own += sentences.as_notes(own)
    everything = own + sentences.public(arguments.data)
    pairs = [pair for pair in sentences.pairs() if not is_held_out(pair.old)]
    pairs += frames.pairs()
    asked = [request for request in sentences.requests() if not is_held_out(request.sentence)]

    def fit(examples: Sequence[Labelled], **parts: bool) -> tuple[dict[str, Any], Inputs]:
        inputs = Inputs(
            [
                *(each.sentence for each in examples),
                *(pair.new for pair in pairs),
                *(each.sentence for each in asked),
            ],
            embed,
            **parts,
        )
        return fit_reader(examples, pairs, asked, inputs, embed), inputs

    weights, inputs = fit(everything)
    stored = packed(
        weights | pair_fit.fit_pairs(pairs, public_chats.histories(arguments.data), weights, inputs, embed)
    )
    reader = Reader(shipped.unpacked(stored))
    rows = [["all", *scores(reader, reader.default_head, held_out, embed)]]
    rows.append(["with a head fitted at first use", *scores(reader, reader.head_for(embed), held_out, embed)])
    ablations = {"without the public sets": (own, {}), "without the form": (everything, {"use_form": False})}
    ablations["without the vector"] = (everything, {"use_vector": False})
    for name, (examples, parts) in ablations.items() if arguments.ablate else ():
        partial = Reader(fit(examples, **parts)[0])
        rows.append([name, *scores(partial, partial.default_head, held_out, embed)])
    print_table(
        [f"{len(held_out):,} sentences", "lasts: area under the curve", "lasts", "kind", "attribute"], rows
    )
    report_pairs(reader, [pair for pair in sentences.pairs() if is_held_out(pair.old)], embed)
    if arguments.write:
        np.savez_compressed(WEIGHTS, **stored)


if __name__ == "__main__":
    main()
