"""Turning feedback on a recall into repairs: stored links from a question to memories.

`repairs` takes feedback, logs it and undoes it. `links` decides which links it makes, with the help of
`diagnosis` for a complaint in words, `next_attempt` for a bare failure, and `excerpts` for a memory of the
wrong size. `corrected` finds and replaces the fact that a user corrects in the chat. `solve` is the loop that
retries with repairs. Recall applies them, in `recall/stages/feedback`.
"""
