"""What the model is told in every prompt, whatever was asked.

`build` makes the profile of the statements that `standing` ranks highest, and `marks` has what a user can say
of a statement. `blocks` has the core blocks: short named texts that the caller or the model keeps up to date.
"""
