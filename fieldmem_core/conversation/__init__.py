"""A thread: what the model sees at the start of a turn, and what is stored at its end.

`prepare` builds the prompt, sharing its tokens out by `budget` and cutting old turns by `trim`. `commit`
stores what is new, which `log` and `align` tell from what is resent, and `shown` says what each reply was
written from. `fold` lets a `summary` stand for turns that no longer fit. `last_turn` takes feedback and cases
for the latest turn.
"""
