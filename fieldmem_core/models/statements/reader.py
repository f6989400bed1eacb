"""Whether a sentence will still matter later, and what it is about."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, get_args

import numpy as np

from fieldmem_core.models.statements import head, shipped
from fieldmem_core.models.statements.form import Sentence, Vocabulary
from fieldmem_core.models.statements.head import Head
from fieldmem_core.values.arrays import Floats, logistic, softmax
from fieldmem_core.values.statements import ATTRIBUTES, StatementKind

KINDS: tuple[StatementKind, ...] = get_args(StatementKind)

# The columns of the weights.
LASTING, CHANGE, REPLACING = range(3)
KIND = slice(3, 3 + len(KINDS))
ATTRIBUTE = slice(KIND.stop, KIND.stop + len(ATTRIBUTES))
NEED = slice(ATTRIBUTE.stop, ATTRIBUTE.stop + len(ATTRIBUTES) + 1)


class Reading(NamedTuple):
    """Of one sentence. All but its vector are chances."""

    sentence: Sentence
    vector: Floats
    """Centred."""
    lasting: float
    change: float
    """It says that something has changed, has ended or was wrong."""
    replacing: float
    """It replaces an earlier sentence on its topic, given that there is one."""
    kinds: Floats
    attributes: Floats

    @property
    def kind(self) -> StatementKind:
        return KINDS[int(self.kinds.argmax())]

    @property
    def attribute(self) -> str:
        return ATTRIBUTES[int(self.attributes.argmax())]


class Needs(NamedTuple):
    """What a request needs to know about the user. The chances add up to 1."""

    attributes: Floats
    nothing: float


class Reader:
    def __init__(self, weights: Mapping[str, Any]) -> None:
        self.weights = weights
        self._vocabulary = Vocabulary(weights["vocabulary"])
        self.default_head = Head(*(weights[name] for name in Head._fields))
        self.demand: Floats = weights["demand"]
        """By attribute, how often requests need it."""

    def promise(self, sentences: Sequence[Sentence], *, any_language: bool = False) -> Floats:
        """The chance that each lasts, by its form alone. It decides which are worth embedding.

        With `any_language`, the embedder can tell what the form of a foreign sentence cannot.
        """
        chances = self._by_form(sentences, "promise")
        if any_language:
            chances[list(map(self._vocabulary.is_foreign, sentences))] = 0.5
        return chances

    def belongs(self, clauses: Sequence[str]) -> Floats:
        """For the clauses of a sentence that lasts, the chance that each is a part of what lasts."""
        sentences = list(map(Sentence, clauses))
        chances = self._by_form(sentences, "belongs")
        chances[list(map(self._vocabulary.is_foreign, sentences))] = 1
        return chances

    def read(self, sentences: Sequence[Sentence], vectors: Floats, by: Head) -> list[Reading]:
        odds = self._odds(sentences, vectors, by)
        chances = logistic(odds[:, : KIND.start]).tolist()
        columns = (
            sentences,
            by.centred(vectors),
            chances,
            softmax(odds[:, KIND]),
            softmax(odds[:, ATTRIBUTE]),
        )
        return [
            Reading(sentence, vector, lasting, change, replacing, kinds, attributes)
            for sentence, vector, (lasting, change, replacing), kinds, attributes in zip(
                *columns, strict=True
            )
        ]

    def needs(self, request: str, vector: Floats, by: Head) -> Needs:
        chances = softmax(self._odds([Sentence(request)], vector[None], by)[0, NEED])
        return Needs(chances[:-1], float(chances[-1]))

    def is_foreign(self, text: str) -> bool:
        return self._vocabulary.is_foreign(Sentence(text))

    def rarities(self, words: Sequence[str]) -> list[float]:
        """From 0, for a word of every other sentence, to 1 for one that the fit never saw."""
        return self._vocabulary.look_up(words, self.weights["rarity"], 1)

    def head_for(self, embed: Callable[[Sequence[str]], Floats]) -> Head:
        """Fit a head on another embedder's vectors of our own sample sentences.

        It has each output twice: the vector's part, to add to the form's; and the whole, for other languages.
        """
        sample = self.weights["sample"]
        of_vector = self.weights["sample_odds"]
        of_form = self._vocabulary.weighed(list(map(Sentence, sample)), self.weights["form"])
        return head.fit(embed(sample), np.hstack((of_vector, of_vector + of_form)))

    def _odds(self, sentences: Sequence[Sentence], vectors: Floats, by: Head) -> Floats:
        of_vector, whole = np.split(by.odds(vectors), [NEED.stop], axis=1)
        odds: Floats = self._vocabulary.weighed(sentences, self.weights["form"]) + of_vector
        if whole.size:
            is_foreign = list(map(self._vocabulary.is_foreign, sentences))
            odds[is_foreign] = whole[is_foreign]
        return odds

    def _by_form(self, sentences: Sequence[Sentence], name: str) -> Floats:
        chances: Floats = logistic(
            self._vocabulary.weighed(sentences, self.weights[name]) + self.weights[f"{name}_bias"]
        )
        return chances.astype(np.float32)


@cache
def reader() -> Reader:
    return Reader(shipped.arrays())
