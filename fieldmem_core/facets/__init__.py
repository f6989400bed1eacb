"""The methods of `Space`, by topic."""
