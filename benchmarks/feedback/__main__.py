import argparse
from pathlib import Path

from benchmarks import feedback
from benchmarks.feedback import fit, lasting, loop

PARTS = {"lasting": lasting.run, "loop": loop.run, "fit": fit.fit}

parser = argparse.ArgumentParser(description=feedback.__doc__)
parser.add_argument("part", choices=PARTS, help="fit rewrites the weights")
parser.add_argument("data", type=Path, help="the folder of the data sets")
arguments = parser.parse_args()
PARTS[arguments.part](arguments.data)
