"""Questions that mean nothing without the turns before them: "and when was that?"."""

from collections.abc import Sequence

from fieldmem_core.text import cues, terms
from fieldmem_core.values.messages import Message

_MOST_KEYWORDS = 4  # a question with more stands on its own
_MOST_TURNS = 6
_CHARACTERS = 240  # of each earlier turn


def leans_back(text: str) -> bool:
    if len(text) > _CHARACTERS or not cues.ASKS.search(text):
        return False
    words, keywords = terms.words(text), terms.keywords(text)
    if cues.ENGLISH.isdisjoint(words) and not text.isascii():  # no cue words to go by, so by its length
        return len(text) <= 20
    return not keywords or (len(keywords) <= _MOST_KEYWORDS and bool(cues.POINTS_BACK.search(text)))


def lead_in(earlier: Sequence[Message]) -> str:
    """What was said since the last user message that stood on its own."""
    spoken = [message for message in earlier if message.role in ("user", "assistant") and message.content]
    texts = []
    for message in reversed(spoken[-_MOST_TURNS:]):
        texts.append(message.content[:_CHARACTERS])
        if message.role == "user" and terms.keywords(texts[-1]) and not leans_back(message.content):
            break
    return " ".join(reversed(texts))
