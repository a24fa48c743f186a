"""Days, instants, zones, ranges and repeat rules. No I/O; the current time is an argument.

An *instant* is an `int` of seconds since 1970, a *day* is a `date`, and a *wall time* is a naive
`datetime`.
"""
