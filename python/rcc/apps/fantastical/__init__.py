"""Fantastical: events made by its parser, and checked through EventKit."""
