"""Verified admission: a lesson is stored only if replaying cases with it shows a gain.

`propose` enters a candidate in the ledger and stores it if it is admitted. `trials` replays its cases, from
the `casebook`, with and without it, on threads (`replay`) or on Ray (`replay_ray`), until `significance` can
decide. `generalise` strips a lesson of its particulars for another space. Afterwards `utility` moves weights
by outcomes, and merges or demotes the lessons that `relations` finds alike or in conflict.
`drafts` writes lessons from failed calls and from corrections, and `verify` has them tested within a budget.
"""
