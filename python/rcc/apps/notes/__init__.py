"""Reads Apple Notes from its database where macOS allows that, or else by scripting. Writes are scripted."""
