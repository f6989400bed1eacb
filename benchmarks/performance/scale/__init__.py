"""Many spaces, one huge space, and many workers on one folder.

`synthetic` makes up the messages, so no data set is needed, and `stores` multiplies them into large stores.
`processes` runs a job in a fresh process, where its memory can be read. Each other module is one measure.
"""
