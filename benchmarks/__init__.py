"""Measurements of fieldmem, which produce the figures in the docs.

`quality` measures what is recalled, `performance` what it costs, and `peers` compares other libraries.
`datasets` reads the public data sets, and `harness` holds the cached embedder, scratch stores and tables.
`browser` opens the inspector in Chromium.
Run a benchmark from the checkout, as in `python -m benchmarks.quality.recall --help`. Nothing here changes
the shipped weights or imports `training`, which fits them.
"""
