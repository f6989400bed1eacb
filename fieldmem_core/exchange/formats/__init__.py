"""Readers of the files that can be imported. They work on streams, so no file is held in memory whole.

`dispatch` is the way in. `source` decodes the bytes into numbered lines and holds the limits on size. A
reader for each file format turns the lines into objects: `jsonl`, `json_file`, `csv_file`, `markdown`,
`plain`, and `archive` for a zip. Each object then becomes items with the keys of `Space.add`: `columns` maps
the names that people give to keys onto ours, `chats` reads messages and conversations, and `chatgpt` and
`claude` read those two products' exports. `times` reads the dates last, because one date may settle how all
the others in the file are meant.
"""
