"""From a question to ranked memories.

`pipeline` runs one recall: read the `request` (`query/`), find the `candidates` by keyword and by meaning
(`dense`), rank them (`rankers/`), copy the best into a `shortlist`, pass that through `stages/`, and
`explain` the result as hits, each with its `confidence`. A ranking is a recipe of one ranker and some stages.
The space's index is held until the shortlist is copied, and no longer, so a stage may call a model.
"""
