"""What rcc keeps in its home: one SQLite database, and the lock that orders writes."""
