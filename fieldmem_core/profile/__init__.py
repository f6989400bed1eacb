"""What the model is told in every prompt, whatever was asked.

`blocks` has the core blocks: short named texts that the caller or the model keeps up to date.
"""
