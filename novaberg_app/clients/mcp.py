"""The Model Context Protocol over streamable HTTP. It keeps no session, so any API process can answer any request."""

import base64
import json
from pkgutil import resolve_name
from typing import Any

from flask import Response, jsonify, request
from flask_smorest import Blueprint
from marshmallow import ValidationError

from novaberg_app import __version__
from novaberg_app.agents.capabilities import CAPABILITIES
from novaberg_app.api.failures import complaints_in
from novaberg_app.clients.mcp_tools import Tool
from novaberg_app.domain.text import storable_json
from novaberg_app.errors import NovabergError
from novaberg_app.llm.structured import json_schema
from novaberg_app.store.models.base import Json

blueprint = Blueprint("mcp", "mcp", description="For MCP clients")

_DECLARED: list[Tool] = [resolve_name(name) for capability in CAPABILITIES.values() for name in capability.tools]
TOOLS = {tool.run.__name__: tool for tool in _DECLARED}

# From this version on there is no `initialize`: each request says its version, in its body and in a header.
_STATELESS = "2026-07-28"
_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_LAST_WITH_BATCHES, _MOST_IN_A_BATCH = "2025-03-26", 100
_META = "io.modelcontextprotocol/"
_SERVER = {"name": "novaberg", "version": __version__}
_CACHEABLE = {"ttlMs": 3_600_000, "cacheScope": "private"}
_INVALID_REQUEST, _UNKNOWN_METHOD, _INVALID_PARAMS = -32600, -32601, -32602
_HEADER_MISMATCH, _UNSUPPORTED_VERSION = -32020, -32022


@blueprint.post("/mcp")
@blueprint.doc(requestBody={"required": True, "content": {"application/json": {"schema": {"type": "object"}}}})
@blueprint.response(200, {"type": "object"})
@blueprint.alt_response(400, schema={"type": "object"}, description="Not a JSON-RPC message.")
@blueprint.alt_response(202, description="A notification was taken.", success=True)
def mcp() -> Response:
    """One JSON-RPC message, or up to version 2025-03-26 a batch. The tools are recall, remember, notes and agenda"""
    given = storable_json(request.get_json(silent=True))
    has_batches = request.headers.get("MCP-Protocol-Version", _LAST_WITH_BATCHES) <= _LAST_WITH_BATCHES
    if not (isinstance(given, list) and 0 < len(given) <= _MOST_IN_A_BATCH and has_batches):
        return _reply_to(given)
    answers = [reply.json for reply in map(_reply_to, given) if reply.is_json]
    return jsonify(answers) if answers else Response(status=202)


def _reply_to(message: object) -> Response:
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        return _respond(None, _error(_INVALID_REQUEST, "Send one JSON-RPC 2.0 object."), 400)
    params = message["params"] if isinstance(message.get("params"), dict) else {}
    meta = params["_meta"] if isinstance(params.get("_meta"), dict) else {}
    version = request.headers.get("MCP-Protocol-Version") or meta.get(f"{_META}protocolVersion")
    is_stateless = version == _STATELESS or meta.get(f"{_META}protocolVersion") not in (None, *_VERSIONS)
    if version not in (None, _STATELESS, *_VERSIONS) and message.get("method") != "initialize":
        data = {"supported": [_STATELESS, *_VERSIONS], "requested": version}
        return _respond(
            message.get("id"), _error(_UNSUPPORTED_VERSION, "Unsupported protocol version.", data=data), 400
        )
    if "id" not in message or "method" not in message:
        return Response(status=202)
    if is_stateless and message["method"] != "initialize":
        return _respond(message["id"], *_answer_stateless(message["method"], params, meta))
    return _respond(message["id"], _answer(message["method"], params))


def _respond(id: object, outcome: Json, status: int = 200) -> Response:
    response = jsonify({"jsonrpc": "2.0", "id": id} | outcome)
    response.status_code = status
    return response


def _answer_stateless(method: Any, params: Json, meta: Json) -> tuple[Json, int]:
    if not {f"{_META}protocolVersion", f"{_META}clientCapabilities"} <= meta.keys():
        return _error(_INVALID_PARAMS, f"_meta needs {_META}protocolVersion and {_META}clientCapabilities."), 400
    mirrored = {"MCP-Protocol-Version": meta[f"{_META}protocolVersion"], "Mcp-Method": method}
    for header, value in (mirrored | ({"Mcp-Name": params.get("name")} if method == "tools/call" else {})).items():
        encoded = f"=?base64?{base64.b64encode(str(value).encode()).decode()}?="
        if request.headers.get(header, "") not in (value, encoded):
            return _error(_HEADER_MISMATCH, f"The header {header} is missing, or differs from the body."), 400
    if method == "server/discover":
        outcome: Json = {"result": {"supportedVersions": [_STATELESS, *_VERSIONS], "capabilities": {"tools": {}}}}
    else:
        outcome = _answer(method if method != "ping" else None, params)
    if "error" in outcome:
        return outcome, 404 if outcome["error"]["code"] == _UNKNOWN_METHOD else 400
    common = {"resultType": "complete", "_meta": {f"{_META}serverInfo": _SERVER}}
    return {"result": outcome["result"] | common | ({} if method == "tools/call" else _CACHEABLE)}, 200


def _answer(method: Any, params: Json) -> Json:
    match method:
        case "initialize":
            asked = params.get("protocolVersion")
            server = {"capabilities": {"tools": {}}, "serverInfo": _SERVER}
            return {"result": {"protocolVersion": asked if asked in _VERSIONS else _VERSIONS[0]} | server}
        case "ping":
            return {"result": {}}
        case "tools/list":
            return {"result": {"tools": [_described(name) for name in TOOLS]}}
        case "tools/call" if str(params.get("name")) in TOOLS:
            return {"result": _call(params["name"], params.get("arguments") or {})}
        case "tools/call":
            return _error(_INVALID_PARAMS, f"There is no such tool. The tools are {', '.join(TOOLS)}.")
    return _error(_UNKNOWN_METHOD, "Novaberg offers tools only.")


def _described(name: str) -> Json:
    tool = TOOLS[name]
    return {
        "name": name,
        "description": tool.run.__doc__,
        "inputSchema": json_schema(tool.arguments()),
        "annotations": {"readOnlyHint": tool.only_reads, "destructiveHint": tool.removes, "openWorldHint": False},
    }


def _call(name: str, arguments: Any) -> Json:
    """A mistake goes back as a result, where the calling model can read it and try again."""
    tool = TOOLS[name]
    try:
        result = tool.run(tool.arguments().load(arguments))
    except (ValidationError, NovabergError) as error:
        cause = " ".join(map(str, complaints_in(error.messages))) if isinstance(error, ValidationError) else str(error)
        return {"content": [{"type": "text", "text": cause}], "isError": True}
    text = json.dumps(result, ensure_ascii=False)
    return {"content": [{"type": "text", "text": text}], "structuredContent": result, "isError": False}


def _error(code: int, message: str, **more: object) -> Json:
    return {"error": {"code": code, "message": message, **more}}
