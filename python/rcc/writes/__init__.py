"""The one write path.

A planner (`events`, `reminders`, `calendars`, `undo`) reads the target afresh, applies the guards, and
returns a `Plan`: each thing to change, as it is and as it should be. `operation` journals the plan,
brings each thing to that state, and journals what it read back. Undo is the same with the states swapped.
"""
