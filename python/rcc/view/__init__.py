"""The agenda as a web page: an MCP App in a chat, or a file with its data inside."""
