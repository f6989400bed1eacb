"""Pure computation on strings."""
