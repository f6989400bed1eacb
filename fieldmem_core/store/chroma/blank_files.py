"""Clearing what Chroma's hnswlib leaks into a new index.

It writes room for 100 vectors straight from memory that it has not cleared. So the files may hold anything
that the process has freed, such as a forgotten text or a key, until the index is first saved.
"""

import struct
from pathlib import Path

_COUNT = struct.Struct("<20xQ")  # in header.bin: how many vectors have been saved
_FILES = ("data_level0.bin", "length.bin")


def clear(folder: Path) -> None:
    """Hold Chroma's lock. With no vector saved, Chroma reads nothing from these files."""
    for header in folder.glob("*/header.bin"):
        if _COUNT.unpack_from(header.read_bytes()) == (0,):
            for name in _FILES:
                with header.with_name(name).open("r+b") as file:
                    held = file.read()
                    if held.strip(b"\0"):
                        file.seek(0)
                        file.write(bytes(len(held)))
