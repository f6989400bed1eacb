"""The statements and typed rows of each feature, a module for each.

Every function takes the connection of a transaction that its caller has opened, and names spaces and records
by their keys. A function that takes a `SpaceRow` marks what it changes with that row's version, which is how
cached readers learn of it.
"""
