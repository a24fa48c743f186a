"""Messages: read from chat.db, and sent by script to allowed recipients alone."""
