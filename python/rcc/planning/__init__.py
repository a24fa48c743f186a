"""The agenda, free time, conflicts and time summaries.

`gather` reads the store, and `agenda` and `free` shape replies from it. The rest is pure.
"""
