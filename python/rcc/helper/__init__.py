"""The supervised child process that reads and writes the store."""
