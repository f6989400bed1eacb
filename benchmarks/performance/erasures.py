"""Write and erase at random, and look in every byte of the store's folder for what was erased.

    python -m benchmarks.performance.erasures [--erasures 100000] [--seed 0]

Each text carries a mark of its own. So do its id, its metadata and its earlier versions, and whatever quotes
it.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import by_words
from fieldmem_core import Case, FieldMemory, Message, Space, ToolCall

_SPACES = 40
_A_ROUND = 2000  # texts that are written, and then about as many are erased
_KEPT = 3000  # texts that stay between rounds, among which the others lie
_MARK = re.compile(rb"zq(\d{7})qz", re.IGNORECASE)


class Trial:
    def __init__(self, folder: Path, seed: int) -> None:
        self._folder = folder
        self._chance = random.Random(seed)
        self._workers = [FieldMemory(folder, embedder=by_words) for _ in range(2)]
        self._written = 0
        self._held: dict[int, str] = {}  # by mark, the name of its space
        self.erased: set[int] = set()
        self.left: set[int] = set()
        self.lost: set[int] = set()

    def round(self, size: int, kept: int) -> None:
        for _ in range(size):
            self._write(f"user-{self._chance.randrange(_SPACES)}")
        by_space = defaultdict(list)
        for mark in self._chance.sample(sorted(self._held), max(len(self._held) - kept, 0)):
            by_space[self._held[mark]].append(mark)
        for name, marks in by_space.items():
            self._erase(name, marks)
        found = self._marks_on_disk()
        self.left |= found & self.erased
        self.lost |= self._held.keys() - found

    def close(self) -> list[str]:
        for memory in self._workers:
            memory.close()
        with FieldMemory(self._folder, embedder=by_words) as memory:
            faults = memory.doctor().faults
        self.left |= self._marks_on_disk() & self.erased
        return faults

    def _space(self, name: str) -> Space:
        return self._chance.choice(self._workers).space(name)

    def _write(self, name: str) -> None:
        self._written += 1
        self._held[self._written] = name
        mark = _mark(self._written)
        space = self._space(name)
        # From a few bytes to several pages, since SQLite lays each size out in its own way.
        before, after = ("w" * self._chance.choice([3, 30, 300, 1500, 6000]) for _ in range(2))
        text = f"{before} {mark} {after}"
        kind = self._chance.randrange(10)
        if kind == 0:
            call = ToolCall(str(self._written), "file", json.dumps({"note": mark}))
            turn = [Message("user", text, id=mark), Message("assistant", tool_calls=(call,))]
            turn += [
                Message("tool", f"Filed {mark}", tool_call_id=call.id),
                Message("assistant", f"Got {mark}"),
            ]
            thread = space.thread(f"t{self._chance.randrange(3)}")
            thread.prepare(turn[:1], 300, recall=False)  # so that the window folds into a summary
            thread.commit(turn, fresh=len(turn))
            thread.add_case(Case(text))
            return
        space.add(text, id=mark, metadata={"mark": mark})
        if kind == 1:
            space.update(mark, f"{text} {after}")
        elif kind == 2:
            space.set_block(
                "notes", f"{space.blocks().get('notes', '')[-500:].partition(chr(10))[2]}\n{mark}"
            )
        elif kind == 3:
            space.add_episode("file a note", [f'file(note="{mark}")'], True, facts=[mark])

    def _erase(self, name: str, marks: list[int]) -> None:
        if self._chance.random() < 0.02:
            marks = [mark for mark, owner in self._held.items() if owner == name]
            self._space(name).erase()
        else:
            alone = self._chance.randrange(4)
            for ids in (*map(_mark, marks[:alone]), [_mark(mark) for mark in marks[alone:]]):
                self._space(name).forget(ids, cascade=True)
        for mark in marks:
            del self._held[mark]
        self.erased.update(marks)

    def _marks_on_disk(self) -> set[int]:
        """Read by another process: closing a descriptor here would drop this one's SQLite locks."""
        files = [path for path in self._folder.rglob("*") if path.is_file()]
        return set(
            map(int, _MARK.findall(subprocess.run(["cat", *files], capture_output=True, check=False).stdout))
        )


def _mark(number: int) -> str:
    return f"zq{number:07}qz"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--erasures", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="fieldmem-erasures-") as folder:
        trial = Trial(Path(folder), options.seed)
        sizes = []
        while len(trial.erased) < options.erasures:
            trial.round(min(_A_ROUND, options.erasures), min(_KEPT, options.erasures // 2))
            sizes.append(Path(folder, "fieldmem.sqlite3").stat().st_size / 2**20)
            print(
                f"{len(trial.erased):,} erased, {len(trial.left)} left, {sizes[-1]:.0f} MB", file=sys.stderr
            )
        faults = trial.close()
    print(f"Of {len(trial.erased):,} erased texts, {len(trial.left)} were left in a byte of the folder.")
    print(f"{len(trial.lost)} others were lost. The database's checks found {len(faults)} faults.")
    print(f"The file had {sizes[len(sizes) // 10]:.0f} MB after a tenth, and {sizes[-1]:.0f} MB at the end.")
    if trial.left or trial.lost or faults:
        sys.exit(1)


if __name__ == "__main__":
    main()
