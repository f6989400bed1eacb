"""Reading a caller's request: what kind it is, and what to search for."""

from collections.abc import Sequence
from dataclasses import replace

from fieldmem_core.models import intent
from fieldmem_core.recall.request import Request
from fieldmem_core.text import cues, own_words, terms
from fieldmem_core.values.messages import Message
from fieldmem_core.values.roles import SPEAKING_ROLES

_MAY_FOLLOW = 0.2  # from this chance on, a request is also searched with the turns before it
_FOLLOWS = 0.8  # and from this one on, only so
_ABOUT_USER = 0.6
_LONGEST_ABOUT_USER = 160  # characters
_MOST_EARLIER = 6  # messages that are added to a follow-up
_EARLIER_CHARACTERS = 240  # of each
_MAY_HOLD_PASTE = 300  # characters
_MOSTLY_OWN = 0.7  # of a message's characters
_ENOUGH_KEYWORDS = 4  # with fewer, as in "fix this", the start of what was pasted gives the topic
_PASTE_CHARACTERS = 200


def searches(request: Request) -> list[Request]:
    """One for most requests. A doubtful follow-up has a second, without the turns before it."""
    asked = what_it_asks(request.query) if request.ranking == "field" else request.query
    kinds = intent.read(asked)
    alone = replace(request, query=asked, intent=kinds)
    lead_in = _lead_in(request.earlier) if kinds.follow >= _MAY_FOLLOW else []
    if not lead_in:
        # With nothing before it, "yes, do that" can only go on from the last sitting.
        if any(message.role in SPEAKING_ROLES for message in request.earlier):
            return [alone]
        if asked.rstrip().endswith("?") and intent.topic_words(asked):  # "Any pets?" only looks like one
            return [replace(alone, intent=kinds._replace(lookup=kinds.lookup + kinds.follow, follow=0))]
        return [replace(alone, intent=kinds._replace(resume=kinds.resume + kinds.follow, follow=0))]
    topic = intent.read(lead_in[0])
    # The words of a bare "ok do it" would only find an earlier "ok do it".
    is_bare = kinds.follow >= _FOLLOWS and not cues.ASKS.search(asked) and len(intent.topic_words(asked)) <= 1
    joined = replace(
        request,
        query=" ".join(lead_in if is_bare else (asked, *lead_in)),
        intent=topic._replace(resume=0, recap=0),
    )
    return [joined] if kinds.follow >= _FOLLOWS else [joined, alone]


def may_lean_back(text: str) -> bool:
    """It may be a follow-up or a return."""
    kinds = intent.read(what_it_asks(text))
    return kinds.follow + kinds.resume >= _MAY_FOLLOW


def asks_for_profile(text: str) -> bool:
    """As "what do you know about me?" does."""
    return len(text) <= _LONGEST_ABOUT_USER and intent.read(text).profile >= _ABOUT_USER


def what_it_asks(text: str) -> str:
    """The text less the code or the document that was pasted into it."""
    if len(text) < _MAY_HOLD_PASTE:
        return text
    spans = own_words.sentences(text)
    own = " ".join(text[slice(*span)] for span in spans)
    if not spans or len(own) >= _MOSTLY_OWN * len(text):
        return text
    if len(terms.keywords(own)) >= _ENOUGH_KEYWORDS:
        return own
    start = spans[0].stop if spans[0].start < _PASTE_CHARACTERS else 0
    return f"{own} {text[start : start + _PASTE_CHARACTERS].strip()}"


def _lead_in(earlier: Sequence[Message]) -> list[str]:
    """What was said from the last user message that stood on its own."""
    spoken = [message for message in earlier if message.role in SPEAKING_ROLES and message.content]
    newest_first = []
    for message in reversed(spoken[-_MOST_EARLIER:]):
        if message.role != "user":
            newest_first.append(message.content[:_EARLIER_CHARACTERS])
            continue
        asked = what_it_asks(message.content)[:_EARLIER_CHARACTERS]
        kinds = intent.read(asked)
        if kinds.follow < _FOLLOWS:
            newest_first.append(asked)
        if kinds.follow + kinds.chat < 0.5:
            break
    return newest_first[::-1]
