"""The trained readers that pick a tool, and that judge the sentences of what she reads."""

from novaberg_app.nlp.tool_readers.readers import ToolReaders

__all__ = ["ToolReaders"]
