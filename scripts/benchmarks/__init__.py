"""The parts of `scripts/benchmark`. docs/performance.md gives their methods."""
