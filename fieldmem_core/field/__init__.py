"""The field equation, diffusion with decay on a graph, as pure computation on arrays.

`operator` holds the mathematics, for NumPy and JAX arrays alike: the steady state, by which a recall spreads
a match to its neighbours, and the course of the field in time. `standing` carries a space's lasting field
from one day to a later one, adding what was written and used in between. `jitted` compiles the operator with
JAX; importing it loads JAX, so it is imported only where it is used.
"""
