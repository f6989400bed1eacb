"""How good the results are, on labelled public data.

`recall`, `context` and `languages` measure how much of a question's evidence is found. `feedback`, `skills`,
`admission` and `lifetime` each measure one feature against simpler controls. `trajectories` reads the agents'
episodes that `skills` learns from. `learning` runs an agent on a real model.
"""
