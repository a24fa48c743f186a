"""Plans and applies writes to calendars and reminder lists."""
