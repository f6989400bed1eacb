"""`fieldmem serve`, as clients on loopback see it.

`latency` times a recall over HTTP beside one in the process, and `crowd` has many clients write while workers
are killed. `process` starts the server, for the tests too.
"""
