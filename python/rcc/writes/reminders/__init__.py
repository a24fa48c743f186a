"""Plans and applies writes to reminders."""
