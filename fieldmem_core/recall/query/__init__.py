"""Reading a request before anything is searched.

`question` finds its terms, the people that it names and the time that it asks about. `follow_up` tells
whether it means anything without the turns before it.
"""
