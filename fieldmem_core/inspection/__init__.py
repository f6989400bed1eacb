"""Looking at a space without changing what it remembers.

`map` lays its memories out by meaning, with `tsne`, and shows the standing field and what a question lights.
`links` lists what one memory is joined to. The inspector's page shows both.
"""
