"""Servers that let other programs, and people, reach a store.

`service` is the HTTP API, for any client with a token. `mcp` offers one space's agent tools over the Model
Context Protocol, there or on standard input and output. `inspector` is a local web page on which to see and
correct what is remembered. The two web servers share `listening` and `responses`. All work through the public
API. Each needs an optional extra, so none is imported until its command is run.
"""
