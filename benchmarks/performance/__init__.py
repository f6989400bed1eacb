"""What fieldmem costs in time and memory, and what it survives.

`speed` times the calls against a bare embedder and a bare Chroma, and `scale` does so on very large stores.
`agent_turn` times the framework adapters, and `threads` measures what they cost a whole conversation.
`inspector` times the opening of a space in a browser.
`large_import` measures an import's peak memory, and `kills` looks for writes lost to a crash. `corpus` builds
a history of any size, and `timing` takes turns between the things that are compared, so that a drift in the
machine's speed falls on all alike.
"""
