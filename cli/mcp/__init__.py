"""The MCP server: memory as tools and prompts, on the official SDK."""
