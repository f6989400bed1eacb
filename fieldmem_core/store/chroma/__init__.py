"""Chroma, the nearest-neighbour index for spaces whose vectors are too many to hold in memory.

Chroma is given opaque ids and vectors, never text. It is filled from the outbox in SQL, and SQL can fill it
anew, so an index that is in doubt is replaced and nothing is lost. `base` holds what both kinds share:
sending the outbox, searching and rebuilding. `embedded` keeps the index in the store's folder, and `server`
keeps it on a Chroma server. `chromadb` is slow to import, so it is imported on first use.
"""
