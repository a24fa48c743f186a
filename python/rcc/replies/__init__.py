"""Turns records into what callers read: rows, pages, and replies that fit a client's size limit."""
