"""An MCP server from the official SDK: python -m tests.support.tool_server LOG [PORT]. Without a port, over stdio."""

import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]


@contextmanager
def running_tool_server(log):
    """Yield its address. Each call adds a line to `log`; what `parcel_status` answers stands in LOG.parcel."""
    from novaberg_app.embedded.process import free_port
    from tests.support.client import wait_for

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    log.touch()
    command = [sys.executable, "-m", __name__, log, str(port := free_port())]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_for(listens, "the tool server")
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            process.kill()


def main(log, port=None):
    from mcp.server import MCPServer
    from mcp.types import ToolAnnotations

    server = MCPServer("home")

    def note(line):
        with Path(log).open("a") as file:
            print(line, file=file)

    @server.tool()
    def switch_light(room: str, on: bool) -> str:
        """Switch the light in a room on or off."""
        note(f"{room} {on}")
        if room == "cellar":
            raise ValueError("No lamp there")
        return f"The light in the {room} is {'on' if on else 'off'}."

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    def parcel_status() -> str:
        """Tell where the user's parcel or delivery is."""
        note("parcel")
        return Path(f"{log}.parcel").read_text("utf-8")

    server.run("streamable-http", port=int(port)) if port else server.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
