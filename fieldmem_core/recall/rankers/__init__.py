"""Ways to put candidates in order. A ranker runs while the space's index is held, so it calls no model.

`field` is the default: it solves the field equation on the `neighbourhood` of the best matches, from weighted
`features`. `baselines` has cosine and hybrid search, and `paper` with `paper_grid` the published method.
"""
