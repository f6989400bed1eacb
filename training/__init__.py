"""The fits that produce the shipped weights, fieldmem_core/models/weights.json.

`python -m training.ranking DATA` fits the ranking, its confidence and importance: `examples` turns labelled
questions into features, `everyday` adds small talk and simple facts, and `field_fit` differentiates through
the field equation. `python -m training.same_question DATA` fits the test of whether a question rephrases one
that got feedback. Both print their weights, and store them only with `--write`. Of `benchmarks`, this package
imports only `datasets` and `harness`.
"""
