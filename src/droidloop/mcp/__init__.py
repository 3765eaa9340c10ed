"""android-mcp: the operations as MCP tools over stdio."""
