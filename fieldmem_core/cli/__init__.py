"""The `fieldmem` command. Each subcommand opens the store, makes a call of the public API, and prints.

`main` is the entry point, and turns errors into a line and an exit status. `app` holds the Typer application
and the options that commands share, and `output` does the printing. The commands are in `memories` (on one
space), `forgetting`, `importing`, `maintenance` (on the whole store) and `serving` (the inspector and MCP).
`arguments` reads what several of them take, and `demo` is the script of `fieldmem demo`. `sample` is the
user of `fieldmem ui --demo`. A command's docstring is its help text.

`fieldmem --help` must stay quick, so `FieldMemory` and the servers are imported only when a command runs.
"""
