"""Cut a text into pieces that an embedder reads whole."""

import re
from collections.abc import Iterator

# Sizes are UTF-8 bytes, which follow token counts across scripts better than characters do.
CHUNK_BYTES = 750

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")


def sentences(text: str) -> list[str]:
    return [part for raw in _SENTENCE_END.split(text) if (part := raw.strip())]


def chunks(text: str, size: int = CHUNK_BYTES) -> list[str]:
    """Whole sentences, packed into pieces of at most `size` bytes. A short text stays as it is."""
    if len(text.encode()) <= size:
        return [text.strip()]
    packed: list[list[str]] = []
    room = -1
    for sentence in sentences(text):
        for piece in _cut(sentence, size):
            length = len(piece.encode())
            if length > room:
                packed.append([])
                room = size
            packed[-1].append(piece)
            room -= length + 1
    return [" ".join(pieces) for pieces in packed]


def _cut(sentence: str, size: int) -> Iterator[str]:
    """Split an overlong sentence at spaces, or between characters where it has none."""
    data = sentence.encode()
    start = 0
    while len(data) - start > size:
        end = data.rfind(b" ", start + size // 2, start + size)
        if end < 0:
            end = start + size
            while data[end] & 0xC0 == 0x80:  # inside a character
                end -= 1
        yield data[start:end].decode().strip()
        start = end
    yield data[start:].decode().strip()
