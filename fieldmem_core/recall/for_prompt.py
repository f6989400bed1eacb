"""What a prompt may show of one space's hits: passages and statements that are worth their tokens."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fieldmem_core.models import intent
from fieldmem_core.recall import exchanges, passages, worth
from fieldmem_core.recall.query.question import Question
from fieldmem_core.recall.request import Request
from fieldmem_core.recall.statements.hits import JOINT, Recalled
from fieldmem_core.text import terms
from fieldmem_core.values.records import Hit

_ASKED_FOR = 0.1  # the confidence from which a message is shown as a passage, and not just by its statements
_SURE = 0.3  # and from which it is shown however little it says
_LONGEST_FILLER = 40  # characters
_IN_ORDER = 0.5  # the chance of an overview from which statements stand among the passages, in time


class Extras(NamedTuple):
    """What was gathered for a prompt while the space was held."""

    question: Question
    rarities: Mapping[int, float]
    """Of the question's terms."""
    statements: Recalled
    partners: Mapping[int, Hit]


def chosen(request: Request, messages: Sequence[Hit], extras: Extras) -> list[Hit]:
    """One hit for each record: the likeliest, and then those that give most for their tokens."""
    question = extras.question

    def is_worth_showing(hit: Hit) -> bool:
        return hit.confidence >= worth.least_chance(request.abstain_below, worth.charged(hit, question.task))

    as_statements = {hit._key: hit for hit in extras.statements.needed}
    hits = []
    for message in messages:
        if request.abstain_below and _is_filler(message, extras):
            continue
        statement = as_statements.get(message._key)
        if statement:  # the two chances rest partly on the same signs, so they do not add up
            statement = replace(statement, confidence=max(statement.confidence, message.confidence))
            as_statements[message._key] = statement
        least = worth.least_chance(request.abstain_below)
        if statement and not request.ranking_first:
            least = max(least, min(statement.confidence, _ASKED_FOR))
        if message.confidence >= least and is_worth_showing(hit := _as_passage(message, statement, extras)):
            hits.append(exchanges.together(hit, extras.partners.get(hit._key)))
            as_statements.pop(hit._key, None)
    hits += filter(is_worth_showing, as_statements.values())
    if not hits or not worth.are_worth_a_block(hits, request.abstain_below):
        return []
    if request.abstain_below:
        least = worth.beside_an_answer(max(hit.confidence for hit in hits), question.intent.lookup)
        hits = [hit for hit in hits if hit.confidence >= least]
    if not request.ranking_first:
        hits.sort(key=lambda hit: -hit.confidence)
        hits[1:] = sorted(hits[1:], key=lambda hit: -hit.confidence / worth.charged(hit, question.task))
    return list(map(_dated, hits)) if question.intent.overview >= _IN_ORDER else hits


def _dated(hit: Hit) -> Hit:
    """To be written as a message is."""
    return replace(hit, _statements=(), _later=tuple(map(_dated, hit._later)))


def _is_filler(message: Hit, extras: Extras) -> bool:
    """A turn such as "lol ok" or "Anything else?", which is a little near to every request."""
    if message._is_shaped or message.confidence >= _SURE or len(message.text) > _LONGEST_FILLER:
        return False
    if not (message.role or message.speaker) or any(map(str.isdigit, message.text)):
        return False
    if not extras.rarities.keys().isdisjoint(map(terms.word_term, terms.keywords(message.text))):
        return False
    is_choice = message.role == "user" and message._key in extras.partners and message.via is not None
    # One word may be an answer, if the question before it lit it.
    return not is_choice and len(intent.topic_words(message.text)) <= (0 if message.via else 1)


def _as_passage(message: Hit, statement: Hit | None, extras: Extras) -> Hit:
    excerpt = message.excerpt
    if not message._is_shaped:
        size = passages.size_for(message.confidence, extras.question.intent.overview)
        stated = statement.excerpt.split(JOINT) if statement else ()
        excerpt = passages.best(message.text, message.excerpt, extras.rarities, stated, size)
    confidence = (statement or message).confidence
    return replace(
        message, confidence=confidence, excerpt=excerpt, _later=extras.statements.later.get(message._key, ())
    )
