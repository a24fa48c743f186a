"""Reads Messages from chat.db, and sends by script to allowed recipients only."""
