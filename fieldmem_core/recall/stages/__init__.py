"""Steps that reorder a ranking.

Each is a function of a `Shortlist` and a ranking, and runs with no lock held.

`cross_encoder` asks the reranker. `corrections` puts what is newer, more trusted or a successor first.
`feedback` applies the repairs of earlier questions, which `same_question` recognises. To add a stage, write
its function here and name it in a recipe in `pipeline`.
"""
