import argparse
from pathlib import Path

from benchmarks.quality import feedback
from benchmarks.quality.feedback import lasting, loop
from training import same_question as fit

PARTS = {"lasting": lasting.run, "loop": loop.run, "fit": fit.fit}

parser = argparse.ArgumentParser(description=feedback.__doc__)
parser.add_argument("part", choices=PARTS, help="fit rewrites the weights")
parser.add_argument("data", type=Path, help="the folder of the data sets")
arguments = parser.parse_args()
PARTS[arguments.part](arguments.data)
