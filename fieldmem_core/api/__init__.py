"""The public calls: `FieldMemory`, `Space`, `Thread` and `FieldMap`.

A method here checks its arguments, documents them, and hands the work to a feature's package. `aio` makes the
async twin of a method, and `timeouts` lets an adapter stop waiting for one. Whatever is added to those four
is public for good. `inspecting` is not: it is the inspector's way to `inspection/`.
"""
