"""The values that cross the public API, and the checks on its arguments. Nothing here touches a store.

`records` has what calls return; `messages`, `cases` and `receipt` have what they also take. `providers` reads
the SDKs' messages, and `shells` keeps what we do not understand in them. `checks` holds every check and
limit, and `arguments` the groups of arguments that several calls share. `roles`, `own_tools`, `arrays` and
`plain` are small facts that several packages need, kept here so that each is written once.
"""
