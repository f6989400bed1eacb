"""Jobs on a store as a whole.

`doctor` checks and repairs it, and compacts it. `backup` copies it, to a folder or to PostgreSQL. `spaces`
lists, counts and configures its spaces.
"""
