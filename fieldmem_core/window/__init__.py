"""Fitting memories and turns into a token budget."""
