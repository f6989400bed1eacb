"""Real other languages under each built-in embedder: statements, and recall in Chinese."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import histories, requests
from benchmarks.harness import percent, print_table, share_found
from fieldmem_core import FieldMemory

EMBEDDERS = ("multilingual", "default")

_ROOMY = 100_000  # tokens, so that the profile holds all that lasts


def statements(memory: FieldMemory) -> Iterator[tuple[str, str]]:
    """Each sentence has a speaker of its own, so that none replaces another."""
    text = (histories.FOLDER / "other_languages.txt").read_text(encoding="utf-8")
    lines = [line.split(" | ", 3) for line in text.splitlines()]
    for language in dict.fromkeys(line[0] for line in lines):
        kinds = {str(number): line[1] for number, line in enumerate(lines) if line[0] == language}
        space = memory.space(language)
        space.add_many(
            {"id": id, "text": lines[int(id)][3], "role": "user", "speaker": id, "thread": id} for id in kinds
        )
        shown = {statement.source for statement in space.profile(_ROOMY).statements}
        for label, lasts in (("lasting", True), ("passing", False)):
            of_sort = [id in shown for id, kind in kinds.items() if (kind != "none") == lasts]
            yield f"{language}: {label} sentences in the profile", percent(of_sort)


def chinese(memory: FieldMemory, data: Path) -> Iterator[tuple[str, str]]:
    recalled = []
    shown = []
    for history in requests.load(data, "chinese"):
        space = memory.space(history.name)
        space.add_many(history.messages)
        for request in history.requests:
            recalled.append(
                share_found(request.evidence, (hit.id for hit in space.recall(request.text, now=request.now)))
            )
            shown.append(
                share_found(
                    request.evidence, (hit.id for hit in space.context(request.text, now=request.now).hits)
                )
            )
    yield "chinese: recall@10", percent(recalled)
    yield "chinese: within `context`", percent(shown)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with the folder requests")
    parser.add_argument("--embedders", nargs="+", default=EMBEDDERS)
    arguments = parser.parse_args()
    columns = []
    for embedder in arguments.embedders:
        with tempfile.TemporaryDirectory() as folder, FieldMemory(folder, embedder=embedder) as memory:
            columns.append(dict([*statements(memory), *chinese(memory, arguments.data)]))
            for name in memory.spaces():  # or closing would first write them all to Chroma
                memory.space(name).erase()
    print_table(
        ["%", *arguments.embedders], [[row, *(column[row] for column in columns)] for row in columns[0]]
    )


if __name__ == "__main__":
    main()
