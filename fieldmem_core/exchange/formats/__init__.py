"""Readers of the files that can be imported. They work on streams, so no file is held in memory whole.

`files` finds the files in a folder or an archive, and `dispatch` reads one. `source` decodes its bytes into
numbered lines and holds the limits on size. A reader for each file format turns the lines into objects:
`jsonl`, `json_file`, `csv_file`, `markdown` and `plain`. Each object then becomes items with the keys of
`Space.add`: `apps/` knows other programs' exports by their shapes, `chats` reads any other messages and
conversations, and `columns` maps the names that people give to keys onto ours. `reading` is what all of these
share. `times` reads the dates last, because one date may settle how all the others in the file are meant.
"""
