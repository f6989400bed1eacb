"""A memory's life: how it is stored, read and changed, and which other spaces may see it.

`draft` checks and analyses what a caller passes, `write` stores and updates it, and `read` gives it back.
`states` archives, pins and merges. `provenance` is the one owner of what follows from a memory's sources: its
privacy, its expiry and its links. `receipts` says what those sources were, when a model wrote it. `coupling`
 lets one space recall another.
"""
