"""Fitting the network that judges pairs of sentences.

In a real history, most of what a new sentence is compared with is on another matter. So each labelled pair is
set among strangers, and the pairs that arise in whole histories are added.
"""

import zlib
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.requests import History, holds, plain
from fieldmem_core.models.statements import finding
from fieldmem_core.models.statements import pairs as pair_model
from fieldmem_core.models.statements.form import Sentence
from fieldmem_core.models.statements.pairs import LABELS, ONE_VALUED, Pair, Said, Setting
from fieldmem_core.models.statements.reader import REPLACING, Reader
from training.sentences import LabelledPair
from training.statement_fit import Embed, Inputs, fit_replacing

_HIDDEN = 24
_RIDGE = 2.0
_FOLDS = 4
_STRANGERS = 60  # earlier sentences of other pairs, among which a pair's own is set
_STRANGERS_JUDGED = 4
_FEW = 6
_MAY_BE_THE_SAME = 0.5  # the cosine from which a stranger might truly be replaced too, and so has no label
_HISTORY_WEIGHT = 2.0
_PUBLIC_WEIGHT = 0.5
_NOT_REPLACED = ("repeats", "adds")

Message = dict[str, Any]
_Stated = tuple[Message, Said]


class Example(NamedTuple):
    pair: Pair
    labels: Sequence[str]
    """Any of these is right."""
    weight: float = 1


def said(sentences: Sequence[Sentence], reader: Reader, embed: Embed) -> list[Said]:
    readings = reader.read(sentences, embed([each.whole for each in sentences]), reader.default_head)
    return [Said(reading, reader.rarities) for reading in readings]


def among_strangers(labelled: Sequence[LabelledPair], reader: Reader, embed: Embed) -> Iterator[Example]:
    olds = said([pair.old for pair in labelled], reader, embed)
    chance = np.random.default_rng(0)
    for pair, old, new in zip(
        labelled, olds, said([pair.new for pair in labelled], reader, embed), strict=True
    ):
        strangers = [olds[place] for place in chance.integers(len(olds), size=_STRANGERS)]
        candidates = [old, *(each for each in strangers if not _may_be_the_same(each, old, new))]
        nearest = _nearest(new, candidates)
        yield Example(
            Pair(old, new, nearest.pop(0, Setting(1, next(iter(nearest.values())).crowd)), soon=pair.soon),
            [pair.label],
        )
        for place, setting in list(nearest.items())[:_STRANGERS_JUDGED]:
            yield Example(Pair(candidates[place], new, setting, soon=chance.random() < 0.1), ["adds"])
        # In a young space, the nearest of the few that are there is still a stranger.
        few = candidates[1 : 2 + chance.integers(_FEW)]
        for place, setting in list(_nearest(new, few).items())[:2] if few else ():
            yield Example(Pair(few[place], new, setting, soon=chance.random() < 0.1), ["adds"])


def in_history(history: History, reader: Reader, embed: Embed) -> Iterator[Example]:
    """Where a set says nothing of a message, it is taken not to have been replaced."""
    stale = {id for request in history.requests for id in request.stale}
    weight = _HISTORY_WEIGHT if history.changes else _PUBLIC_WEIGHT
    for (earlier, old), (message, new), setting in _compared(history.messages, reader, embed):
        pair = Pair(old, new, setting, soon=earlier["thread"] == message["thread"])
        changes = [change for change in history.changes if holds(plain(earlier["text"]), change.old)]
        if any(holds(_plain(old), change.old) and holds(_plain(new), change.new) for change in changes):
            yield Example(pair, ["replaces"], 2 * weight)
        elif not changes and earlier["id"] not in stale:  # or the later one may speak of the change too
            yield Example(pair, _NOT_REPLACED, weight)


def _compared(
    messages: Sequence[Message], reader: Reader, embed: Embed
) -> Iterator[tuple[_Stated, _Stated, Setting]]:
    """The pairs that a space would judge."""
    promising = []
    for before, message in pairwise([{"text": "", "thread": ""}, *messages]):
        if message["role"] == "user":
            turn_before = before["text"] if before["thread"] == message["thread"] else ""
            promising.append((message, finding.promising(message["text"], turn_before, reader)))
    read = iter(said([each.sentence for _, of_message in promising for each in of_message], reader, embed))
    earlier: list[_Stated] = []
    for message, of_message in promising:
        sentences = list(islice(read, len(of_message)))
        new = [
            (message, sentences[place])
            for place in finding.statements_among([each.reading for each in sentences])
        ]
        for stated in new if earlier else ():
            for place, setting in _nearest(stated[1], [each for _, each in earlier]).items():
                yield earlier[place], stated, setting
        earlier += new


def fit_pairs(
    labelled: Sequence[LabelledPair],
    histories: Sequence[History],
    weights: dict[str, Any],
    inputs: Inputs,
    embed: Embed,
) -> dict[str, Any]:
    """An output of the reader was fitted on these pairs, so each is read by a fit that has not seen it."""
    examples: list[Example] = []
    for fold in range(_FOLDS):
        is_in = [zlib.crc32(pair.old.text.encode()) // 10 % _FOLDS == fold for pair in labelled]
        inside = [pair for pair, flag in zip(labelled, is_in, strict=True) if flag]
        blind = {name: weights[name].copy() for name in ("form", "votes", "bias")}
        by_form, votes, bias = fit_replacing(
            [pair for pair, flag in zip(labelled, is_in, strict=True) if not flag], inputs
        )
        blind["form"][:, REPLACING] = by_form[:, 0]
        blind["votes"][REPLACING] = votes[:, 0]
        blind["bias"][REPLACING] = bias[0]
        examples += among_strangers(inside, Reader(weights | blind), embed)
    for history in histories:
        examples += in_history(history, Reader(weights), embed)
    return _network(examples)


def _plain(sentence: Said) -> str:
    return plain(sentence.reading.sentence.text)


def _may_be_the_same(stranger: Said, old: Said, new: Said) -> bool:
    """Two strangers' homes would replace each other."""
    attribute = stranger.reading.attribute
    is_one_valued = attribute in ONE_VALUED and attribute in (old.reading.attribute, new.reading.attribute)
    return (
        is_one_valued
        or max(float(stranger.reading.vector @ each.reading.vector) for each in (old, new)) > _MAY_BE_THE_SAME
    )


def _nearest(new: Said, others: Sequence[Said]) -> dict[int, Setting]:
    vectors = np.array([each.reading.vector for each in others])
    return pair_model.nearest(
        new.reading, vectors, np.array([each.reading.attributes.argmax() for each in others])
    )


def _network(examples: Sequence[Example]) -> dict[str, Any]:
    measured = np.array([pair_model.measure(each.pair) for each in examples])
    is_right = np.array([[label in each.labels for label in LABELS] for each in examples])
    weights = np.array([each.weight for each in examples])[:, None]
    shapes = {"pair_in": (measured.shape[1], _HIDDEN), "pair_in_bias": (_HIDDEN,)}
    shapes |= {"pair_out": (_HIDDEN, len(LABELS)), "pair_out_bias": (len(LABELS),)}
    ends = np.cumsum([np.prod(shape) for shape in shapes.values()])

    def parts(flat: Any) -> list[Any]:
        return [
            part.reshape(shape)
            for part, shape in zip(np.split(flat, ends[:-1]), shapes.values(), strict=True)
        ]

    def loss(flat: Any) -> tuple[float, Any]:
        first, first_bias, second, second_bias = parts(flat)
        hidden = np.maximum(measured @ first + first_bias, 0)
        chances = softmax(hidden @ second + second_bias, 1)
        right = (chances * is_right).sum(axis=1, keepdims=True) + 1e-12
        errors = weights * (chances - chances * is_right / right)
        back = errors @ second.T * (hidden > 0)
        slopes = (measured.T @ back, back.sum(axis=0), hidden.T @ errors, errors.sum(axis=0))
        value = _RIDGE * flat @ flat - (weights * np.log(right)).sum()
        return float(value), np.concatenate([slope.ravel() for slope in slopes]) + 2 * _RIDGE * flat

    start = np.random.default_rng(0).normal(0, 0.2, ends[-1])
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 400}).x
    return {name: part.astype(np.float32) for name, part in zip(shapes, parts(fitted), strict=True)}
