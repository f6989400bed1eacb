"""A token count that needs no vocabulary, and errs high."""

import re
from collections.abc import Callable

CountTokens = Callable[[str], int]
"""A function that tells how many tokens a text takes."""

# Each match is counted as one token.
_PIECE = re.compile(
    r"""
      [A-Z]?[a-z]{1,2}(?:(?<=[aeiouy])[a-z]{1,2}|[aeiouy][a-z]?)?  # up to four letters, if they can be spoken
    | [0-9]{1,2}
    | [ ](?![A-Za-z\u0400-\u04ff])                                 # a space joins a word, but little else
    | [^ ]
    """,
    re.VERBOSE,
)
# Runs that no vocabulary holds whole, such as keys and hashes, break into short tokens.
_NOT_A_WORD = re.compile(r"[A-Za-z0-9]{15,}|[b-df-hj-np-tv-xz]{4,}")
_CHARACTERS_PER_EXTRA_TOKEN = 3  # in such a run
_COMMON_LETTERS = re.compile("[\u00e0-\u00ff\u0430-\u044f]")  # accented Latin, and Russian: a token each


def estimate_tokens(text: str) -> int:
    """About how many tokens a model's tokenizer makes of the text, and seldom fewer."""
    count = len(_PIECE.findall(text))
    count += sum(len(run) // _CHARACTERS_PER_EXTRA_TOKEN for run in _NOT_A_WORD.findall(text))
    if text.isascii():
        return count
    # Outside ASCII a character may take a token for each of its bytes, unless it is a common letter.
    further_bytes = len(text.encode(errors="replace")) - len(text)
    return count + further_bytes - len(_COMMON_LETTERS.findall(text))
