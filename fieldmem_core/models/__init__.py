"""Embedders, the reranker, token counters and the optional LLM."""
