"""The fits that produce the shipped weights in fieldmem_core/models.

Each is run as `python -m training.NAME`, prints what it found, and stores it only with `--write`. Each builds
on those before it: `intents` (the kind of a request), `statements` (which sentences last, and which replace
which), `ranking`, `tasks` (the ranking for tasks and remarks), `requests` (the statements that a request
needs) and `helping` (what is worth showing). `same_question` and `reactions` stand alone. The other
modules serve these.
"""
