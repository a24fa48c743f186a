"""The protocol between rcc and a helper: `records` are its values, `calls` its requests, `frames` its
bytes.
"""
