"""Pure computation on strings: nothing here reads the store or calls a model.

When a memory is written, `analysis` works out what is stored beside it: its search terms (`terms`), the
proper names in it (`names`) and the features that the ranking weighs (`traits`). `chunks` cuts it into
pieces for the embedder. `cues` holds patterns of English function words and `dates` finds the days that a
text mentions; both serve questions as well as memories. For building prompts, `estimate` counts tokens,
`truncate` shortens a text to a budget and `markup` wraps it in tagged sections. `quotes` tells whether one
text repeats another.

Terms and traits are stored on disk, so a change to how they are computed is a change of the store's format.
"""
