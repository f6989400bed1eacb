"""Edges between memories: pure computation on arrays."""
