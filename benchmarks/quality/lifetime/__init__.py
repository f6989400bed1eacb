"""What happens to a memory over time.

`capacity` measures what a capped space keeps, and `coupling` what agents recall from one another. `ranking`
covers corrections, the paper's ranking and recall after many turns. `evolving` times the standing field.
"""
