"""Looking at a space. Only `correction` changes what it remembers.

`map` lays its memories out by meaning, with `tsne`, and shows the standing field and what a question lights.
`links` lists what one memory is joined to. Those two are behind public calls; the rest serve the inspector's
page alone, a file for each view:

- `knowledge`: the profile and the other statements.
- `preview`: the prompt for a question, and what it leaves out. `passage` finds the words that matched.
- `learned`: corrections, marks, skills, lessons and verdicts. `trials` opens a verdict.
- `timeline`: the memories by date.
- `detail`: one memory. `reply` adds what a reply was shown.
- `overview`: what the page polls to notice a change. `glimpse` is a quick first look at a large space.

All of them show a memory as one of `cards`.
"""
