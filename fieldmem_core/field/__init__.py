"""The field equation: pure computation on arrays."""
