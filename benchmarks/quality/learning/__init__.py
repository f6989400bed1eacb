"""Learning from use, with a real model.

`errands` is a small environment whose tools have quirks, and `model` puts a served language model behind
LangChain's interface. The entry point runs an agent with each kind of memory. `reactions` and `prompts` are
entry points of their own: how users' replies are read, and whether a model can follow our prompts.
"""
