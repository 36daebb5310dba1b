"""Other programs' protocols: OpenAI's chat and audio API, and MCP."""
