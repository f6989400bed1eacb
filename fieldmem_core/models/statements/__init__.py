"""The small fitted models that read a user's sentences. `training/statements.py` makes all their weights.

`reader` says whether a sentence will still matter later, and what it is about. It adds up two opinions: that
of `form`, on its words and their order, and that of `head`, on its vector. `pairs` says whether a later
sentence replaces an earlier one.
"""
