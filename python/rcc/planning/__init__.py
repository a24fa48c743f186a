"""Works out the agenda, free time, conflicts and time summaries.

`gather` reads the store, and `agenda`, `agenda_rows` and `free` build replies from it. The rest does no
I/O.
"""
