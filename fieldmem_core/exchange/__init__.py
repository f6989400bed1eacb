"""A whole space as JSON Lines: writing it, and restoring it."""
