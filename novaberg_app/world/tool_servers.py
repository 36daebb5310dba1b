"""The MCP client: lists and calls the tools of a user's server over HTTP, or of an operator's program over stdio."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, TextIO, TypeVar

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from novaberg_app.domain.text import storable, storable_json
from novaberg_app.outbound import Unreachable, addresses_of
from novaberg_app.services import Services
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.world import ToolServerRow
from novaberg_app.world.failures import CannotLook, cause_of_status
from novaberg_app.world.programs import operators_programs

T = TypeVar("T")

MAX_TOOLS = 200
_SECONDS = 45
_MOST_BYTES = 5 * 2**20
_LONGEST_DESCRIPTION = 500


def list_tools(services: Services, server: ToolServerRow) -> list[Json]:
    async def listed(client: Client) -> list[Json]:
        page = await client.list_tools()
        tools = list(page.tools)
        while page.next_cursor and len(tools) < MAX_TOOLS:
            page = await client.list_tools(cursor=page.next_cursor)
            tools += page.tools
        return [
            {
                "name": tool.name,
                "description": " ".join((tool.description or "").split())[:_LONGEST_DESCRIPTION],
                "parameters": tool.input_schema,
                "reads_only": bool(tool.annotations and tool.annotations.read_only_hint),
            }
            for tool in tools[:MAX_TOOLS]
        ]

    found: list[Json] = storable_json(_with_client(services, server, listed))
    return found


def call_tool(services: Services, server: ToolServerRow, name: str, arguments: Json) -> tuple[str, bool]:
    """Return the result's text, and whether it tells of an error. Raises `CannotLook`."""
    result = _with_client(services, server, lambda client: client.call_tool(name, arguments))
    texts = [getattr(getattr(part, "resource", part), "text", "") for part in result.content]
    structured = json.dumps(result.structured_content, ensure_ascii=False) if result.structured_content else ""
    return storable("\n".join(filter(None, texts)) or structured).strip(), bool(result.is_error)


def _with_client(services: Services, server: ToolServerRow, work: Callable[[Client], Awaitable[T]]) -> T:
    transport = _GuardedTransport(services.settings.outbound_hosts)
    url, token = (services.vault.open(each or "") for each in (server.url, server.token))
    program = None if url else operators_programs(services.settings).get(server.name)
    if not (url or program):
        raise CannotLook("gone", server.name)

    async def run(nowhere: TextIO) -> T:
        async with asyncio.timeout(_SECONDS), AsyncExitStack() as stack:
            if program:
                given = StdioServerParameters(**{k: program[k] for k in ("command", "args", "env") if k in program})
                # Its own log may repeat what the user said.
                streams = stdio_client(given, nowhere)
            else:
                headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {token}"} if token else {})
                http = httpx2.AsyncClient(transport=transport, headers=headers, timeout=_SECONDS, trust_env=False)
                streams = streamable_http_client(url, http_client=await stack.enter_async_context(http))
            return await work(await stack.enter_async_context(Client(streams)))

    try:
        with Path(os.devnull).open("w") as nowhere:
            return asyncio.run(run(nowhere))
    except TimeoutError:
        raise CannotLook("slow", server.name) from None
    except Exception:  # noqa: BLE001 - The SDK's errors have no common root, and come in groups.
        raise CannotLook(transport.failure, server.name) from None


class _GuardedTransport(httpx2.AsyncHTTPTransport):
    """Connects to the very address that the outbound guard has checked, and notes why a request failed."""

    def __init__(self, allowed: str) -> None:
        super().__init__()
        self._allowed = allowed
        self.failure = "failed"

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        try:
            response = await self._first_to_answer(request)
        except (Unreachable, OSError, httpx2.ConnectError) as error:
            self.failure = "private" if isinstance(error, Unreachable) else "offline"
            raise
        finally:
            request.url = url
        if response.is_error and request.method == "POST":
            status = response.status_code
            self.failure = "token" if status in (401, 403) else cause_of_status(status)
        response.stream = _Limited(response.stream)
        return response

    async def _first_to_answer(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        *earlier, last = addresses_of(url.host, url.port or (443 if url.scheme == "https" else 80), self._allowed)
        request.extensions["sni_hostname"] = url.host
        for address in earlier:
            request.url = url.copy_with(host=address)
            try:
                return await super().handle_async_request(request)
            except httpx2.ConnectError:
                continue
        request.url = url.copy_with(host=last)
        return await super().handle_async_request(request)


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for block in self._stream:
            if (size := size + len(block)) > _MOST_BYTES:
                raise httpx2.ReadError("The answer is too large.")
            yield block

    async def aclose(self) -> None:
        await self._stream.aclose()
