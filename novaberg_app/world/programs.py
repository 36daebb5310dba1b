"""The MCP servers that the operator offers as programs on this machine."""

import json
from pathlib import Path

from novaberg_app.errors import SetupError
from novaberg_app.settings import Settings
from novaberg_app.store.models.base import Json


def operators_programs(settings: Settings) -> dict[str, Json]:
    """Return by name the entries of NOVABERG_MCP_SERVERS, a file in the form that desktop clients use."""
    if not settings.mcp_servers:
        return {}
    try:
        listed = json.loads(Path(settings.mcp_servers).expanduser().read_bytes())["mcpServers"]
        return {name: entry for name, entry in listed.items() if "command" in entry}
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise SetupError('NOVABERG_MCP_SERVERS must name a JSON file with an object "mcpServers".') from error
