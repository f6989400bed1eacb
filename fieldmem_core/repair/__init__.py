"""Deciding how to repair a recall that went wrong."""
