"""The offline pass over a space, which `run` leads.

`distil` makes skills from episodes. `merge` lets one statement stand for its `duplicates`, and notes plain
replacements. `reflect` stores the insights that `reflection` writes. Each step reads, decides with no lock
held, and writes only what still holds, so the pass is safe beside reads and writes. `automatic` runs
the part that only adds, after adapters' turns.
"""
