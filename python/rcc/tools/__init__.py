"""Every tool, declared once. MCP, the CLI and the tool reference all come from these."""
