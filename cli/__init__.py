"""The ways in: commands, hooks, the MCP server and the browser."""
