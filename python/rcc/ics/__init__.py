"""Reads the items of an iCalendar (RFC 5545) file as records, and edits them in place. No disk access.

`syntax` parses lines and components, and `document` groups them into items. `events`, `reminders` and
`read_series` turn an item into records. `series` lists occurrences, and `edit_series` changes them.
`checking`, `copying` and `from_records` serve import and export.
"""
