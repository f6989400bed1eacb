"""From a message to its statements."""

from collections.abc import Sequence
from typing import NamedTuple

from fieldmem_core.models import intent
from fieldmem_core.models.statements.form import Sentence
from fieldmem_core.models.statements.reader import Reader, Reading
from fieldmem_core.text import own_words
from fieldmem_core.text.own_words import Span

_WORTH_EMBEDDING = 0.06  # the chance to last, by form alone
_LEAST_LASTING = 0.06  # low, since a doubtful statement is only ever shown to a request that is near it
_LEAST_BELONGING = 0.15  # of a clause at either end
_EMBEDDED_ANYWAY = 3  # times less will do for a message of one sentence, whose vector is there already
_WHOLE_UP_TO = 40  # characters; a shorter sentence is not cut
_QUESTION_ADDS = 0.05  # what a question must add to the chance to last, to count as a part of its answer
_ENDS_SENTENCE = ("", *'.!?:\n-*•)"。！？')
_IN_THE_MIDDLE = 0.65
_SURELY_ASKS = 0.85
_MOST_SENTENCES = 24  # of one message


class Promising(NamedTuple):
    """A sentence that may last."""

    span: Span
    sentence: Sentence


def question_in(text: str) -> str:
    """What a turn asks at its end, on one line."""
    span = own_words.last_question(text)
    return " ".join(text[slice(*span)].split()) if span else ""


def promising(text: str, turn_before: str, reader: Reader, *, any_language: bool = False) -> list[Promising]:
    """The first sentence may come twice: by itself, and then as an answer."""
    found = [Promising(span, Sentence(text[slice(*span)])) for span in own_words.sentences(text)]
    if not found:
        return []
    chances = reader.promise([each.sentence for each in found], any_language=any_language).tolist()
    if found[0].sentence.text == text.strip():
        chances[0] *= _EMBEDDED_ANYWAY
    if question := question_in(turn_before):
        answer = found[0]._replace(sentence=Sentence(found[0].sentence.text, question))
        alone, as_answer = reader.promise([found[0].sentence, answer.sentence]).tolist()
        if as_answer > alone + _QUESTION_ADDS:
            found.insert(1, answer)
            chances.insert(1, as_answer)
    best = sorted(range(len(found)), key=lambda place: -chances[place])[:_MOST_SENTENCES]
    likely = (found[place] for place in sorted(best) if chances[place] >= _WORTH_EMBEDDING)
    return [each for each in likely if not _is_unmarked_question(each.sentence)]


def statements_among(readings: Sequence[Reading]) -> list[int]:
    """The places of those that last, of the readings of all that is `promising` in one message."""
    places = [
        place
        for place, reading in enumerate(readings)
        if reading.lasting >= _LEAST_LASTING or reading.change >= 0.5
    ]
    if places[:2] == [0, 1] and readings[1].sentence == readings[0].sentence._replace(
        question=readings[1].sentence.question
    ):
        question_adds = readings[1].lasting > readings[0].lasting + _QUESTION_ADDS
        del places[0 if question_adds else 1]
    return places


def chance_to_last(text: str, span: Span, reading: Reading) -> float:
    """A wish in the middle of a sentence that runs on is mostly for the task at hand."""
    is_in_the_middle = text[: span.start].rstrip(" ")[-1:] not in _ENDS_SENTENCE
    return reading.lasting * (_IN_THE_MIDDLE if is_in_the_middle and reading.kind == "instruction" else 1)


def lasting_part(text: str, sentence: Span, reader: Reader) -> Span:
    """The sentence, less the clauses at its ends that are for the moment only."""
    clauses = own_words.clauses(text, sentence)
    if len(clauses) < 2 or sentence.stop - sentence.start <= _WHOLE_UP_TO:
        return sentence
    chances = reader.belongs([text[slice(*clause)] for clause in clauses])
    kept = _those_that_belong(clauses, chances.tolist())
    return Span(kept[0].start, kept[-1].stop) if kept else sentence


def _is_unmarked_question(sentence: Sentence) -> bool:
    """Such as "whats my locker number", which has the words of a statement and no question mark."""
    is_unmarked = sentence.text[-1].isalnum() and not sentence.question
    return is_unmarked and intent.read(sentence.text).lookup >= _SURELY_ASKS


def _those_that_belong(clauses: Sequence[Span], chances: Sequence[float]) -> list[Span]:
    return [clause for clause, chance in zip(clauses, chances, strict=True) if chance >= _LEAST_BELONGING]
