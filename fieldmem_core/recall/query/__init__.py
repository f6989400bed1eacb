"""Reading a request before anything is searched.

`reading` tells what kind it is, and what to search for: a follow-up takes the turns before it, and a message
with pasted text is searched by what it asks. `question` finds that text's terms, the people that it names and
the time that it asks about. `inflections` adds the other forms of a Russian word.
"""
