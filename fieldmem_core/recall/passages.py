"""The sentences of a long memory that bear on a request, as they were typed."""

from collections.abc import Mapping, Sequence

from fieldmem_core.text import chunks, terms

ELLIPSIS = "…"

_MOST_READ = 8000  # characters; of a longer text, only the chunk that matched best is read
_IN_CHUNK = 0.2  # what a sentence gains by lying in that chunk, beside 1 for the best match of words
_STATED = 0.8  # and by holding a statement that the request needs, or its share of that if there are many
_CARRIES_ON = 0.7  # of a chosen sentence's score, which the next one has at least
_LEADS_IN = 0.3  # the same for the one before
_LEAST = 0.2  # of the best score
_USUAL_SIZE = 260  # characters
_SIZE_IF_SURE = 800
_OVERVIEW_SAVES = 0.35


def size_for(chance: float, overview: float) -> int:
    """The likelier a memory is to help, the more of it is shown. An overview needs a little of many."""
    size = _USUAL_SIZE + (_SIZE_IF_SURE - _USUAL_SIZE) * min(2 * chance, 1)
    return int(size * (1 - _OVERVIEW_SAVES * overview))


def best(text: str, chunk: str, worth: Mapping[int, float], stated: Sequence[str], size: int) -> str:
    """About `size` characters at most.

    Args:
        chunk: The part of the text that matched best.
        worth: The request's terms, each with its rarity.
        stated: The statements in the text that the request needs.
    """
    if len(text) <= size:
        return text
    if len(text) > _MOST_READ:
        text = chunk
    spans = chunks.sentence_spans(text, size)
    scores = _scores([text[slice(*span)] for span in spans], chunk, worth, stated)
    least = _LEAST * max(scores)
    left = dict(enumerate(scores))
    chosen = []
    while left:
        place = max(left, key=left.__getitem__)
        score = left.pop(place)
        start, stop = spans[place]
        if score < least:
            break
        if stop - start <= size:
            size -= stop - start
            chosen.append(place)
            for neighbour, share in ((place + 1, _CARRIES_ON), (place - 1, _LEADS_IN)):
                if neighbour in left:
                    left[neighbour] = max(left[neighbour], share * score)
    return _joined(text, spans, sorted(chosen))


def _scores(
    sentences: Sequence[str], chunk: str, worth: Mapping[int, float], stated: Sequence[str]
) -> list[float]:
    matches = [
        sum(worth.get(term, 0) for term in sorted(set(map(terms.word_term, terms.words(sentence)))))
        for sentence in sentences
    ]
    most = max(matches) or 1
    return [
        (match / most + _IN_CHUNK * (sentence in chunk)) * (0.5 if sentence.endswith("?") else 1)
        + _STATED
        * min(1, 2 / (len(stated) or 1))
        * any(part in sentence or sentence in part for part in stated)
        for sentence, match in zip(sentences, matches, strict=True)
    ]


def _joined(text: str, spans: Sequence[tuple[int, int]], chosen: Sequence[int]) -> str:
    """Neighbours keep what stands between them, such as a line break."""
    parts = []
    for place in chosen:
        if place - 1 in chosen:
            parts.append(text[spans[place - 1][1] : spans[place][1]])
        else:
            parts.append(f" {ELLIPSIS} " * (place > 0) + text[slice(*spans[place])])
    return ("".join(parts) + f" {ELLIPSIS}" * (chosen[-1] < len(spans) - 1)).strip()
