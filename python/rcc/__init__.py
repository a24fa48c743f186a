"""Calendar and Reminders for Claude on macOS."""

__version__ = "0.1.0"

NAME = "reminder-calendar-control"
