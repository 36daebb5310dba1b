"""What an MCP client can do: the tools that the capabilities declare."""

from pkgutil import resolve_name

from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.api.tools import Tool
from novaberg_app.api.tools.memory import recall, remember
from novaberg_app.api.tools.notes import notes
from novaberg_app.api.tools.timeline import agenda

# Released programs import the first four tools from here.
__all__ = ["TOOLS", "Tool", "agenda", "notes", "recall", "remember"]

_DECLARED: list[Tool] = [resolve_name(name) for capability in CAPABILITIES.values() for name in capability.tools]
TOOLS = {tool.run.__name__: tool for tool in _DECLARED}
