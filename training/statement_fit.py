"""Fitting the reader of sentences: logistic regressions on their form and their nearness to voters."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from fieldmem_core.models.statements import form, head, reader
from fieldmem_core.models.statements.form import Sentence, Vocabulary
from fieldmem_core.text import own_words
from fieldmem_core.values.statements import ATTRIBUTES
from training.sentences import Labelled, LabelledPair, LabelledRequest

VOTERS = 3000
_SAMPLE = 768  # sentences on which another embedder's head is fitted
_LEAST_COUNT = 3  # of a feature
_RIDGE = 0.1
_VECTOR_SCALE = 2.0  # against the form's features, which share the ridge
_PUBLIC_WEIGHT = 0.3  # their labels are rough

Embed = Callable[[Sequence[str]], Any]


class Inputs:
    """What all the outputs are fitted on. Without the form or the vector, it is for an ablation."""

    def __init__(
        self, sentences: Sequence[Sentence], embed: Embed, *, use_form: bool = True, use_vector: bool = True
    ) -> None:
        counts = Counter(name for sentence in sentences for name in form.features(sentence))
        self.names = sorted(name for name, count in counts.items() if count >= _LEAST_COUNT)
        self.rarity = 1 - np.log([counts[name] for name in self.names]) / np.log(len(sentences) / 2)
        self.vocabulary = Vocabulary(self.names)
        self._embed = embed
        self._use_form = use_form
        chosen = np.random.default_rng(0).permutation(len(sentences))[:VOTERS]
        self.voter_texts = [sentences[place].whole for place in chosen]
        vectors = embed(self.voter_texts)
        self.centre = vectors.mean(axis=0)
        self.voters = head.centred(vectors, self.centre)
        # Whitened, so that a plain ridge on these features is the kernel's own.
        sizes, directions = np.linalg.eigh(head.nearness(self.voters, self.voters))
        self._whitening = (use_vector * _VECTOR_SCALE * directions / np.sqrt(sizes + 0.01)).astype(np.float32)

    def fit(
        self, sentences: Sequence[Sentence], labels: Sequence[int], classes: int, weights: Any = 1
    ) -> tuple[Any, Any, Any]:
        """The form's weights, the votes and the bias. Two classes give one column: the odds of the second."""
        vectors = head.centred(self._embed([sentence.whole for sentence in sentences]), self.centre)
        near = head.nearness(vectors, self.voters) @ self._whitening
        mean = near.mean(axis=0)
        by_form, by_vector, bias = regress(
            _matrix(self.vocabulary, sentences) * self._use_form, near - mean, labels, classes, weights
        )
        return by_form, self._whitening @ by_vector, bias - mean @ by_vector

    def fit_form(
        self, sentences: Sequence[Sentence], labels: Sequence[int], weights: Any = 1
    ) -> tuple[Any, Any]:
        no_vectors = np.zeros((len(sentences), 0), np.float32)
        by_form, _, bias = regress(_matrix(self.vocabulary, sentences), no_vectors, labels, 2, weights)
        return by_form[:, 0], bias[0]


def fit_reader(
    examples: Sequence[Labelled],
    pairs: Sequence[LabelledPair],
    requests: Sequence[LabelledRequest],
    inputs: Inputs,
    embed: Embed,
) -> dict[str, Any]:
    sentences = [each.sentence for each in examples]
    lasts = [each.lasts for each in examples]
    trust = np.array([_PUBLIC_WEIGHT if each.change is None else 1 for each in examples])
    known = [each for each in examples if each.change is not None]
    lasting = [each for each in examples if each.kind]
    described = [each.sentence for each in lasting]
    asked, needs, shares = _needs(requests)
    columns = [
        inputs.fit(sentences, lasts, 2, trust),
        inputs.fit([each.sentence for each in known], [bool(each.change) for each in known], 2),
        fit_replacing(pairs, inputs),
        inputs.fit(described, [reader.KINDS.index(each.kind) for each in lasting], len(reader.KINDS)),
        inputs.fit(described, [ATTRIBUTES.index(each.attribute) for each in lasting], len(ATTRIBUTES)),
        inputs.fit(asked, needs, len(ATTRIBUTES) + 1, shares),
    ]
    by_form, votes, bias = (np.concatenate(parts, axis=-1) for parts in zip(*columns, strict=True))
    votes = np.ascontiguousarray(votes.T)
    weights = {"vocabulary": inputs.names, "form": by_form, "centre": inputs.centre, "voters": inputs.voters}
    weights |= {"rarity": inputs.rarity, "votes": votes, "bias": bias, "sample": inputs.voter_texts[:_SAMPLE]}
    weights["sample_odds"] = head.Head(inputs.centre, inputs.voters, votes, bias).odds(
        embed(weights["sample"])
    )
    weights["promise"], weights["promise_bias"] = inputs.fit_form(sentences, lasts, trust)
    weights["belongs"], weights["belongs_bias"] = inputs.fit_form(*_clauses(examples))
    weights["demand"] = np.sqrt(np.bincount(needs, shares)[:-1] / len(requests))
    return weights


def _needs(requests: Sequence[LabelledRequest]) -> tuple[Sequence[Sentence], Sequence[int], Any]:
    """A row for each attribute that a request needs, of which the first counts most."""
    rows = [
        (request.sentence, need, 1 / np.sqrt(place))
        for request in requests
        for place, need in enumerate([*map(ATTRIBUTES.index, request.needs)] or [len(ATTRIBUTES)], 1)
    ]
    asked, needs, shares = zip(*rows, strict=True)
    return asked, needs, np.array(shares)


def fit_replacing(pairs: Sequence[LabelledPair], inputs: Inputs) -> tuple[Any, Any, Any]:
    return inputs.fit([pair.new for pair in pairs], [pair.label == "replaces" for pair in pairs], 2)


def _clauses(examples: Sequence[Labelled]) -> tuple[list[Sentence], list[bool]]:
    clauses = []
    labels = []
    for each in examples:
        text = each.sentence.text
        spans = own_words.clauses(text, own_words.Span(0, len(text))) if each.span else []
        for start, stop in spans if len(spans) > 1 else ():
            clauses.append(Sentence(text[start:stop]))
            labels.append(start < each.span[1] and stop > each.span[0])
    return clauses, labels


def regress(
    sparse: Any, dense: Any, labels: Sequence[int], classes: int, weights: Any, ridge: float = _RIDGE
) -> tuple[Any, Any, Any]:
    wanted = np.eye(classes, dtype=np.float32)[np.array(labels, int)]
    weights = np.broadcast_to(weights, len(wanted))[:, None].astype(np.float32)
    dense = dense.astype(np.float32)
    parts = [sparse.shape[1], sparse.shape[1] + dense.shape[1]]

    def loss(flat: Any) -> tuple[float, Any]:
        by_form, by_vector, bias = np.split(flat.astype(np.float32).reshape(-1, classes), parts)
        logs = log_softmax(sparse @ by_form + dense @ by_vector + bias, 1)
        errors = weights * (np.exp(logs) - wanted)
        slopes = np.concatenate((sparse.T @ errors, dense.T @ errors, errors.sum(axis=0, keepdims=True)))
        value = ridge * flat @ flat - (weights * wanted * logs).sum(dtype=np.float64)
        return float(value), slopes.ravel() + 2 * ridge * flat

    start = np.zeros((parts[1] + 1) * classes)
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 80}).x.reshape(
        -1, classes
    )
    if classes == 2:
        fitted = fitted[:, 1:] - fitted[:, :1]
    by_form, by_vector, bias = np.split(fitted.astype(np.float32), parts)
    return by_form, by_vector, bias[0]


def _matrix(vocabulary: Vocabulary, sentences: Sequence[Sentence]) -> csr_array:
    """A row for each sentence, and a column for each feature."""
    known = [vocabulary.known(sentence) for sentence in sentences]
    values = np.array([value for rows, value in known for _ in rows], np.float32)
    columns = np.array([row for rows, _ in known for row in rows], np.int32)
    ends = np.cumsum([0, *(len(rows) for rows, _ in known)])
    return csr_array((values, columns, ends), (len(sentences), len(vocabulary)))
