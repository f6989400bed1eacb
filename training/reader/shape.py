"""The base model's dimensions, from its config.json."""

LAYERS = 6
HEADS = 12
WIDTH = 384
EPSILON = 1e-12
