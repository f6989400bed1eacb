"""A space held in memory, and the outbox that feeds it."""
