"""A thread: what the model sees at the start of a turn, and what is stored at its end.

`prepare` builds the prompt from the `history`, sharing its tokens out by `budget` and cutting old turns by
`trim`. `growing` makes it extend the prompt before, which `inserts` keep as references. `commit` stores what
is new, which `log` and `align` tell from what is resent. `kept` says how much of a message that is, `shown`
what each reply was written from, and `branches` what an edit replaces. `fold` lets a `summary` stand for
turns that no longer fit. `last_turn` takes feedback and cases for a stored turn, and `reactions` learns
from the user's next message.
"""
