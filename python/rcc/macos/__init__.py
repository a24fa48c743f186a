"""Scripts macOS apps with `osascript`, which rcc also needs for reminders' flags and for notifications."""
