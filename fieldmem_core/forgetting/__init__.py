"""Deleting for good: some memories, or a whole space.

A `plan` lists what will happen, is made with no lock held, and is all that a dry run shows. `selection` finds
the memories that go: those asked for, what was derived from them, and by `echoes` the replies that used them.
`quoting` finds what stays but quotes them, and `cutter` takes the quotes out. `erase` carries a plan out,
and `by_tool` finishes a forget that the model asked for in the middle of a turn.
"""
