"""Readers of file formats, over streams."""
