"""Converts a note's content between protobuf, HTML and Markdown, by way of the model in `document`."""
