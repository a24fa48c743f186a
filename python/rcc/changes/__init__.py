"""Finds out what any app has changed. Neither store keeps a log, so rcc compares it with a snapshot.

A *look* (`looking`) reads the store (`reading`) and brings the `snapshot` up to date. An item that differs
keeps its *past* state. To answer for a time, `differences` compares each item as it was then
with how it is now, and `rows` words the result. `retention` erases a snapshot that nobody uses.
"""
