"""The one write path, which every interface uses. docs/architecture.md traces a write through it.

A planner (in `events`, `reminders` or `calendars`) reads its target, applies the guards, and returns a
`Plan`: a list of changes, each with a thing's state before and the state wanted. The `engine` journals the
plan, applies each change, and journals what it read back. Undo is a plan with the states swapped.
"""
