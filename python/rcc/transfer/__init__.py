"""Imports and exports iCalendar files.

An import goes from `incoming` (the file's items) through `fitting` (what the store can hold) and `planning`
(add, update or leave alone) to `importing`, which runs the plans as one operation.
"""
