"""How users' next messages are read, on model-written ones that nothing was fitted on."""

import argparse
from pathlib import Path

from benchmarks import histories
from benchmarks.harness import percent, print_table
from fieldmem_core.models import reaction
from fieldmem_core.models.reaction import CORRECTIONS, Reaction

_GROUPS = {
    "corrections": CORRECTIONS,
    "ordinary": (Reaction.ACCEPTS, Reaction.OTHER),
    **{kind.value: (kind,) for kind in Reaction},
}


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    text = Path(histories.__file__).with_name("reactions.txt").read_text(encoding="utf-8")
    examples = [line.split(" | ") for line in text.splitlines()]
    read = [(kind, reaction.read(reply, message)) for kind, reply, message in examples]
    rows = []
    for name, kinds in _GROUPS.items():
        group = [found for kind, found in read if kind in kinds]
        taken = percent([found in CORRECTIONS for found in group], interval=True)
        rows.append([name, len(group), taken, percent([found in kinds for found in group])])
    print_table(["messages", "count", "taken for a correction, %", "read rightly, %"], rows)


if __name__ == "__main__":
    main()
