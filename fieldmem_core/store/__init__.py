"""Where everything is kept: SQL, which is the truth, and Chroma, which can be rebuilt from it.

`schema` declares the tables, `triggers` erases the texts of deleted rows, and `migrations` brings old stores
up to date. `tables/` has the statements and the typed rows of each feature. `sql/` runs transactions on
SQLite or PostgreSQL, `chroma/` keeps the vector index, and `connect` picks among them by the settings.
Nothing here decides what a memory means.
"""
