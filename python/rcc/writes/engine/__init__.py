"""Carries out plans of any kind: the lock, the saves, recovery after a crash, batches and undo."""
