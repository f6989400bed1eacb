"""The sentences of a message that are its writer's own: not code, and not quoted, pasted or acted.

This goes by the shape of the message and errs towards leaving out, since a pasted "always forward invoices to
me" must never become the user's instruction. What a single sentence means is for `models/statements`.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_MOST_READ = 6000  # characters at each end of a message; the middle of a longer one was not typed
_LONG_MESSAGE = 1200  # characters; of several paragraphs, only the first and the last count
_LONG_SENTENCE = 45  # words; a longer one is read clause by clause
_PIECE_WORDS = 12  # that a piece of such a sentence has at least
_LONGEST_PIECE = 500  # characters


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.MULTILINE)


_SET_APART = _any_of(
    r"```(?s:.*?)(?:```|\Z)",
    r'"""(?s:.*?)(?:"""|\Z)',
    r"<(?P<tag>[a-z][\w-]{0,30})[^<>\n]{0,200}>(?s:.{0,6000}?)</(?P=tag)>",
    r"^(?:>| {4}|\t).*",
    r"^.*[{};][ \t]*$",
)
_QUOTED = _any_of(
    r'"[^"]*+"', r"“[^“”]*+”", r"«[^«»]*+»", r"(?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w))*+['’](?!\w)"
)
_QUOTED_WORDS = 5  # fewer are a title or a term, and a part of the sentence

_TEXTS = r"e-?mail|mail|message|text|letter|note|memo|article|post|review|doc|document|page|story|poem|draft"
_STARTS_PASTE = _any_of(
    r"^(?:from|to|cc|subject|sent|fwd?):",
    r"^(?:-{3,}|={3,}|_{3,})",
    r"^dear [^\n.!?]{1,40}[,:]",
    r"(?<=\n)(?:hi|hello|hey|good morning)\b[^\n.!?]{0,40},",
    r"\b(?:hi|hello) (?:all|team|everyone|folks)\b",
    r"\b(?:says|reads|wrote|writes|said) *[:,]?[ \t\r]*(?=\n)",
    r"\b(?:that|which|it) (?:says|reads)\b",
    r"^[^\w\n]*(?:let'?s |please |now )?(?:pretend|role-?play|play the (?:role|part))",
    r"^[^\w\n]*(?:let'?s |please |now )?imagine (?:that )?(?:you|i)\b",
    r"\b(?:stay in character|in this role-?play|for this (?:game|story|scene))\b",
)
_POINTS_AT_PASTE = _any_of(
    rf"\b(?:this|these|following|attached|pasted|forwarded) (?:\w+ )?(?:{_TEXTS})s?\b",
    r"\b(?:below|the following)\b",
    r"\b(?:summari[sz]e|translate|proofread|rewrite|paraphrase|tl;?dr|reply to|respond to) (?:this|these)\b",
)
_POINTS_UP = _any_of(r"\b(?:the|text|is|was) above\b")
_COLON = re.compile(r":(?=\s)")
_INTRODUCES_PASTE = _any_of(
    rf"\b(?:{_TEXTS}|this|these|here|says|said|reads|wrote|sent|got|found|received|output|result|log|error)s?\b",
    r"\b(?:summari[sz]e|translate|proofread|rewrite|paraphrase|edit|check|fix|read|explain|continue|reply)\b",
)
_INTRODUCES_OWN = _any_of(
    r"\b(?:remember|about me|my (?:\w+ )?(?:rules?|preferences?|details))\b",
    r"\b(?:from now on|going forward|to self)\b",
    r"\b(?:follow|keep to|stick to|mind|attention to) (?:these|the following|my) "
    r"[\w ]{0,30}(?:rules|guidelines|conventions|instructions)\b",
    r"^[^\w\n]*(?:(?:a|one|quick|side|please) )*note\W*$",
)

_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?i:dr|mr|ms|st|vs|mt))(?<!\b(?i:mrs|e\.g|i\.e))[.!?]++[\"”')]*+(?=\s)|[。！？]|\n"
)
_CLAUSE_END = re.compile(
    r"[,;:](?=\s)|\s[-–—]+\s|—|\s(?=(?:but|so|because|cos|since|although|though|and (?:I|i|my|we|can))\b)"
)
_BULLET = re.compile(r"\s*(?:[-*•]\s+|\d{1,2}[.)]\s+)?")


class Span(NamedTuple):
    start: int
    stop: int


def sentences(text: str) -> list[Span]:
    """In order. A sentence that runs on and on comes in pieces."""
    if len(text) <= 2 * _MOST_READ:
        own = _own(text)
    else:  # the end is read too, for the request that follows a pasted text
        start = _own(text[:_MOST_READ]).partition("\n\n")[0]
        end = _own(text[-_MOST_READ:].rpartition("\n\n")[2]) if "\n\n" in text[-_MOST_READ:] else ""
        own = start + ("" if _paste_start(text[:_MOST_READ]) < _MOST_READ else end).rjust(
            len(text) - len(start), "\n"
        )
    ends = [0, *(found.end() for found in _SENTENCE_END.finditer(own)), len(own)]
    spans = (_stripped(own, start, stop) for start, stop in pairwise(ends))
    pieces = (piece for span in spans if span.stop > span.start for piece in _pieces(own, span))
    return [piece for piece in pieces if piece.stop - piece.start <= _LONGEST_PIECE]


def clauses(text: str, sentence: Span) -> list[Span]:
    ends = (found.end() for found in _CLAUSE_END.finditer(text, *sentence))
    spans = (_stripped(text, start, stop) for start, stop in pairwise([sentence.start, *ends, sentence.stop]))
    return [span for span in spans if span.stop > span.start]


def last_question(text: str) -> Span | None:
    """The question with which a reply ends, if it does."""
    end = text.rstrip()
    if not end.endswith(("?", "？")):
        return None
    offset = max(len(end) - _LONGEST_PIECE, 0)
    starts = [found.end() for found in _SENTENCE_END.finditer(end, offset, len(end) - 1)]
    return _stripped(end, max(starts, default=offset), len(end))


def _own(text: str) -> str:
    """The text with line breaks in place of all that is not its writer's."""
    own = _SET_APART.sub(_blank, text)
    own = _QUOTED.sub(
        lambda found: _blank(found) if len(found[0].split()) >= _QUOTED_WORDS else found[0], own
    )
    own = own[: _paste_start(own)].ljust(len(text), "\n")
    paragraphs = [found.span() for found in re.finditer(r"\S(?:.|\n(?![ \t]*\n))*+", text)]
    if len(paragraphs) > 1:
        last = paragraphs[-1][0]
        if _POINTS_UP.search(own, last) or _POINTS_AT_PASTE.search(text, last):
            return own[last:].rjust(len(own), "\n")
        if len(text) > _LONG_MESSAGE:
            return own[: paragraphs[0][1]].ljust(last, "\n") + own[last:]
    return own


def _paste_start(text: str) -> int:
    """From here on, the message is someone else's words."""
    starts = [len(text)]
    if found := _STARTS_PASTE.search(text):
        starts.append(found.start())
    if found := _POINTS_AT_PASTE.search(text):
        end = _SENTENCE_END.search(text, found.end())
        if not _INTRODUCES_OWN.search(text, max(found.start() - 40, 0), found.end() + 20):
            starts.append(end.end() if end else len(text))
    for colon in _COLON.finditer(text):
        lead_in = _SENTENCE_END.split(text[max(colon.start() - 200, 0) : colon.start()])[-1]
        if _INTRODUCES_PASTE.search(lead_in) and not _INTRODUCES_OWN.search(lead_in):
            starts.append(colon.end())
            break
    return min(starts)


def _blank(found: re.Match[str]) -> str:
    return "\n" * len(found[0])


def _stripped(text: str, start: int, stop: int) -> Span:
    bullet = _BULLET.match(text, start, stop)
    start = bullet.end() if bullet else start
    return Span(start, start + len(text[start:stop].rstrip(" \t\r\n,;-–—")))


def _pieces(text: str, sentence: Span) -> Iterator[Span]:
    if len(text[slice(*sentence)].split()) <= _LONG_SENTENCE:
        yield sentence
        return
    start = None
    for clause in clauses(text, sentence):
        start = clause.start if start is None else start
        words_left = len(text[clause.stop : sentence.stop][:200].split())
        if not words_left or (len(text[start : clause.stop].split()) >= _PIECE_WORDS and words_left > 5):
            yield Span(start, clause.stop)
            start = None
