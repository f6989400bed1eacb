"""What a model's failure may say in our errors, which end up in logs."""

import re
from collections.abc import Iterable

from fieldmem_core.text.terms import STOP_WORDS

_WORD = re.compile(r"\w+")


def cause(error: Exception, given: Iterable[str]) -> str:
    """Its type and its message. Providers quote what they refuse, so the words of the input are left out."""
    words = {word for text in given for word in _WORD.findall(text.lower())} - STOP_WORDS
    message = _WORD.sub(lambda found: "…" if found[0].lower() in words else found[0], str(error))
    return f"{type(error).__name__}: {message}"
