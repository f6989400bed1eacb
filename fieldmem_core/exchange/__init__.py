"""Getting memories in and out as files.

`import_file` stores other programs' files, which `formats/` reads. `export` writes a whole space as JSON
Lines, in the lines of `export_schema`; `export_reader` checks such a file, and `restore` stores it. Every
import checks the whole file first, and stores nothing twice when it is run again.
"""
