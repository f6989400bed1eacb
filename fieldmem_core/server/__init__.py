"""Servers that let other programs, and people, reach a store.

`mcp` offers one space's agent tools over the Model Context Protocol, on standard input and output.
`inspector` is a local web page on which to see and correct what is remembered. Both work through the public
API. Each needs an optional extra, so neither is imported until its command is run.
"""
