"""What only macOS has: scripting, notifications, code signing, launchd and Claude's config."""
