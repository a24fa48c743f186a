"""Plans and applies writes to events and series."""
