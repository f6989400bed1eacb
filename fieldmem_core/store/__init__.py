"""SQL, which is the truth, and Chroma, which can be rebuilt from it."""
