"""Rules that run on a schedule, with no chat open.

`runner` gives each due slot of a rule (`schedule`) to `firing`, which finds its matches (`triggers`) and
announces or stages them. Nothing here writes to a store but `approval`, which only a terminal reaches.
"""
