"""Questions that mean nothing without the turns before them: "and when was that?"."""

from collections.abc import Sequence

from fieldmem_core.text import cues, terms
from fieldmem_core.values.messages import Message
from fieldmem_core.values.roles import SPEAKING_ROLES

# A question with more than any of these stands on its own.
_MAX_KEYWORDS = 4
_MAX_CHARACTERS = 240
_MAX_FOREIGN_CHARACTERS = 20  # outside English there are no cue words, so only the length can tell

_MAX_EARLIER_MESSAGES = 6  # that are added to a follow-up
_EARLIER_CHARACTERS = 240  # of each


def leans_back(text: str) -> bool:
    """Whether the text is a follow-up: a short question that names nothing, or points back with a pronoun."""
    if len(text) > _MAX_CHARACTERS or not cues.ASKS.search(text):
        return False
    is_foreign = not text.isascii() and cues.ENGLISH.isdisjoint(terms.words(text))
    if is_foreign:
        return len(text) <= _MAX_FOREIGN_CHARACTERS
    keywords = terms.keywords(text)
    if not keywords:
        return True
    return len(keywords) <= _MAX_KEYWORDS and cues.POINTS_BACK.search(text) is not None


def lead_in(earlier: Sequence[Message]) -> str:
    """The context of a follow-up: what was said from the last user message that stood on its own."""
    spoken = [message for message in earlier if message.role in SPEAKING_ROLES and message.content]
    newest_first = []
    for message in reversed(spoken[-_MAX_EARLIER_MESSAGES:]):
        opening = message.content[:_EARLIER_CHARACTERS]
        newest_first.append(opening)
        if message.role == "user" and terms.keywords(opening) and not leans_back(message.content):
            break
    return " ".join(reversed(newest_first))
