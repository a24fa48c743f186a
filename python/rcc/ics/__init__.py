"""One iCalendar file: reading its items as records, and editing them in place. No disk access."""
