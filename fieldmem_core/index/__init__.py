"""A space held in memory as arrays, which is what recall and the standing field compute on.

`space_index` has a slot for each record, and no text. It is made of `postings` for keywords, `vectors` and
their `sketch` for meaning, `sittings` for the order of conversations, and `repairs`. `cache` keeps the spaces
in use in step with SQL, whichever process wrote to it. `buffers` has the arrays that they all grow in.
`partial` indexes a part of a space, for a first look at a large one.
"""
