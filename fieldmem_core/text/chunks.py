"""Cut a text into pieces that an embedder reads whole."""

import re
from collections.abc import Iterator

# Sizes are UTF-8 bytes, which follow token counts across scripts better than characters do.
CHUNK_BYTES = 750

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_LIST_NUMBER = re.compile(r"\d{1,2}\.")


def sentences(text: str) -> list[str]:
    """Split at the ends of sentences and of lines. The parts are stripped, and none is empty."""
    parts = (part.strip() for part in _SENTENCE_END.split(text))
    return [part for part in parts if part]


def sentence_spans(text: str, longest: int) -> list[tuple[int, int]]:
    """Where the sentences start and stop. One of more than `longest` characters comes in pieces."""
    spans: list[tuple[int, int]] = []
    position = 0
    for sentence in sentences(text):
        for piece in [sentence] if len(sentence) <= longest else _split_long_sentence(sentence, longest):
            start = text.index(piece, position)
            position = start + len(piece)
            if spans and _LIST_NUMBER.fullmatch(text, *spans[-1]) and position - spans[-1][0] <= longest:
                start = spans.pop()[0]
            spans.append((start, position))
    return spans


def chunks(text: str, size: int = CHUNK_BYTES) -> list[str]:
    """Whole sentences, packed into pieces of at most `size` bytes. A short text stays as it is."""
    if len(text.encode()) <= size:
        return [text.strip()]
    packed: list[list[str]] = []
    room = -1  # bytes left in the last chunk; negative, so that the first piece opens one
    for sentence in sentences(text):
        for piece in _split_long_sentence(sentence, size):
            length = len(piece.encode())
            if length > room:
                packed.append([])
                room = size
            packed[-1].append(piece)
            room -= length + 1  # and the space that joins it to the next
    return [" ".join(pieces) for pieces in packed]


def _split_long_sentence(sentence: str, size: int) -> Iterator[str]:
    """Pieces of at most `size` bytes, split at spaces, or between characters where there are none."""
    data = sentence.encode()
    start = 0
    while len(data) - start > size:
        end = data.rfind(b" ", start + size // 2, start + size)
        if end < 0:
            end = start + size
            while _is_continuation_byte(data[end]):
                end -= 1
        yield data[start:end].decode().strip()
        start = end
    yield data[start:].decode().strip()


def _is_continuation_byte(byte: int) -> bool:
    """In UTF-8, every byte of a character but the first has the form 10xxxxxx."""
    return byte & 0b1100_0000 == 0b1000_0000
