"""The calendar store as one call sees it: its calendars, and each item's id, fields and version."""
