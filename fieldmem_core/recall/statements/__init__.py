"""Statements within one recall.

`current` says which of them stand, and which later ones each must be shown with. `rank` gives the chance that
a request needs each. `held` copies their words out of the store, and `hits` merges them with the recalled
messages.
"""
