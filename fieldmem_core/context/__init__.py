"""What goes into a prompt for one question, within a budget of tokens.

`build` recalls facts, adds the skill and the episodes that `procedures` finds, lets the optional `llm_filter`
drop what does not help, and has `pack` fit the rest into a marked block. It also issues the receipt for that
block.
"""
