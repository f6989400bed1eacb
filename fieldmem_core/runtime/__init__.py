"""An open store, and the only way in which features read and write it.

`open_store` owns the database, the models, the caches and the background threads. `space_handle` names one
space of it and opens its `transactions`: a snapshot to read, a view that adds the index, and the write
transaction. `embed_queue` and `outbox_worker` embed what was written and send it to Chroma, and `jobs` runs
long work. `statement_queue` reads it for statements, which `statement_links` compares and `tidy_queue` shows
to the LLM. `redact` and `callbacks` call the user's functions. `fork`, `daemon` and `lru` are plumbing for
threads.
"""
