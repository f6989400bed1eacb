"""Prints this process's resident bytes around some recalls, on Linux: `STORE SPACE QUESTION...`."""

import json
import re
import sys
from pathlib import Path

from fieldmem_core import FieldMemory
from fieldmem_core.models.embedder import Embedder


def main(store: str, space: str, *questions: str) -> None:
    embedder = Embedder("default")
    for question in questions:  # the model's working memory is part of the idle process
        vector = embedder.query(question)
    idle = _resident()
    with FieldMemory(store, create=False) as memory:
        for question in questions:
            memory.space(space).recall(question)
        print(json.dumps([vector.nbytes, idle, _resident() - idle]))


def _resident() -> int:
    return 1024 * int(re.findall(r"VmRSS:\s*(\d+) kB", Path("/proc/self/status").read_text())[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
