"""Apple Notes: read from its database where macOS allows that, and otherwise through scripting."""
