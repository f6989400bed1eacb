"""Memory over time: importance, fading, duplicates and reflection."""
