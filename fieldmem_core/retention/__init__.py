"""What time and use do to memories.

`importance` judges how likely a memory is to be asked about. `standing_field` carries each memory's amplitude
through writes, uses and time. `eviction` picks what leaves for the archive when a space is full or a memory
has faded. `upkeep` runs these after a write, on a use, and on request. Nothing here deletes.
"""
