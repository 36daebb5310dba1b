"""The Model Context Protocol over streamable HTTP. It keeps no session, so any API process can answer any request."""

import json
from typing import Any

from flask import Response, jsonify, request
from flask_smorest import Blueprint
from marshmallow import ValidationError

from novaberg_app import __version__
from novaberg_app.api.failures import complaints_in
from novaberg_app.api.mcp_tools import TOOLS
from novaberg_app.domain.text import storable_json
from novaberg_app.errors import NovabergError
from novaberg_app.llm.structured import json_schema
from novaberg_app.store.models.base import Json

blueprint = Blueprint("mcp", "mcp", description="For MCP clients")

_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
_INVALID_REQUEST, _UNKNOWN_METHOD, _INVALID_PARAMS = -32600, -32601, -32602


@blueprint.post("/mcp")
@blueprint.doc(requestBody={"required": True, "content": {"application/json": {"schema": {"type": "object"}}}})
@blueprint.response(200, {"type": "object"})
@blueprint.alt_response(400, schema={"type": "object"}, description="Not a JSON-RPC message.")
@blueprint.alt_response(202, description="A notification was taken.", success=True)
def mcp() -> Response:
    """One JSON-RPC message. The tools are recall, remember, notes and agenda"""
    message = storable_json(request.get_json(silent=True))
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        refusal = jsonify({"jsonrpc": "2.0", "id": None} | _error(_INVALID_REQUEST, "Send one JSON-RPC 2.0 object."))
        refusal.status_code = 400
        return refusal
    if "id" not in message or "method" not in message:
        return Response(status=202)
    params = message.get("params")
    outcome = _answer(message["method"], params if isinstance(params, dict) else {})
    return jsonify({"jsonrpc": "2.0", "id": message["id"]} | outcome)


def _answer(method: Any, params: Json) -> Json:
    match method:
        case "initialize":
            asked = params.get("protocolVersion")
            server = {"capabilities": {"tools": {}}, "serverInfo": {"name": "novaberg", "version": __version__}}
            return {"result": {"protocolVersion": asked if asked in _VERSIONS else _VERSIONS[0]} | server}
        case "ping":
            return {"result": {}}
        case "tools/list":
            return {"result": {"tools": [_described(name) for name in TOOLS]}}
        case "tools/call" if str(params.get("name")) in TOOLS:
            return {"result": _call(params["name"], params.get("arguments") or {})}
        case "tools/call":
            return _error(_INVALID_PARAMS, f"There is no such tool. The tools are {', '.join(TOOLS)}.")
    return _error(_UNKNOWN_METHOD, "Novaberg offers tools only, after `initialize`.")


def _described(name: str) -> Json:
    tool = TOOLS[name]
    return {
        "name": name,
        "description": tool.run.__doc__,
        "inputSchema": json_schema(tool.arguments()),
        "annotations": {"readOnlyHint": tool.only_reads, "destructiveHint": False, "openWorldHint": False},
    }


def _call(name: str, arguments: Any) -> Json:
    """A mistake goes back as a result, where the calling model can read it and try again."""
    tool = TOOLS[name]
    try:
        result = tool.run(tool.arguments().load(arguments))
    except (ValidationError, NovabergError) as error:
        cause = " ".join(complaints_in(error.messages)) if isinstance(error, ValidationError) else str(error)
        return {"content": [{"type": "text", "text": cause}], "isError": True}
    text = json.dumps(result, ensure_ascii=False)
    return {"content": [{"type": "text", "text": text}], "structuredContent": result, "isError": False}


def _error(code: int, message: str) -> Json:
    return {"error": {"code": code, "message": message}}
