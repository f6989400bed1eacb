"""What a message is like, whatever question is asked of it."""

import numpy as np

from fieldmem_core.text.chunks import sentences

TRAITS = np.dtype([("asks", "<f4")])


def traits(text: str) -> bytes:
    return np.array(
        [(any(sentence.endswith(("?", "？", "؟")) for sentence in sentences(text)),)], TRAITS
    ).tobytes()
