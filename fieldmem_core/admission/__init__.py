"""Testing a lesson by replay, and keeping lessons in order afterwards."""
