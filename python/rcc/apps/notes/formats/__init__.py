"""What a note says, in the three forms that it comes in: protobuf, HTML and Markdown."""
