"""Transactions and locks on the store's database.

`database` is the interface, and `sqlite` and `postgres` implement it. The other modules serve those two:
locks between processes, safety across a fork, statements that are compiled once, and copying a whole store.
"""
