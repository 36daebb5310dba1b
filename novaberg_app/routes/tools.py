"""The user's MCP servers, their tools, and which of those may run unasked."""

from uuid import UUID, uuid4

from marshmallow import Schema, fields, validate
from sqlalchemy import select

from novaberg_app.api.context import api_blueprint, caller, owned, services, transaction
from novaberg_app.api.paging import page
from novaberg_app.api.schemas.common import Moment, PageQuery, Text, page_schema
from novaberg_app.errors import InvalidInput
from novaberg_app.outbound import check_url
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.world import ToolServerRow
from novaberg_app.world.pages import host_of
from novaberg_app.world.programs import operators_programs

blueprint = api_blueprint("tools", "MCP servers whose tools she may call")


class ToolSchema(Schema):
    name = fields.String(required=True)
    description = fields.String(required=True)
    reads_only = fields.Boolean(required=True, metadata={"description": "As its server says."})
    allowed = fields.Boolean(required=True)


class ToolServerChangeSchema(Schema):
    allowed = fields.List(Text(200), metadata={"description": "The names of the tools that may run unasked."})
    token = fields.String(load_only=True, validate=validate.Regexp(r"[ -~]{0,4000}\Z", error="Must be plain ASCII."))


class ToolServerSchema(ToolServerChangeSchema):
    id = fields.UUID(dump_only=True)
    name = Text(100, metadata={"description": "Without `url`, one of the operator's `programs`."})
    url = Text(2000, load_only=True)
    host = fields.String(dump_only=True, allow_none=True, metadata={"description": "The rest may hold a secret."})
    tools = fields.List(fields.Nested(ToolSchema), dump_only=True)
    created_at = Moment(dump_only=True)


class ToolServersSchema(page_schema(ToolServerSchema)):  # type: ignore[misc]
    programs = fields.List(fields.String(), required=True, metadata={"description": "What the operator offers."})


@blueprint.get("/tools")
@blueprint.arguments(PageQuery, location="query")
@blueprint.response(200, ToolServersSchema)
def list_servers(args: Json) -> Json:
    """Your servers with their tools"""
    with transaction() as db:
        theirs = select(ToolServerRow).where(ToolServerRow.user_id == caller().user_id)
        rows, cursor = page(db, theirs, args, ToolServerRow.created_at, ToolServerRow.id)
    return {"items": [*map(_shown, rows)], "next": cursor, "programs": [*operators_programs(services().settings)]}


@blueprint.post("/tools")
@blueprint.arguments(ToolServerSchema)
@blueprint.response(201, ToolServerSchema)
def add_server(given: Json) -> Json:
    """Add a server, and list its tools. Each call needs your yes until its tool is `allowed`"""
    settings, url = services().settings, given.get("url", "").strip()
    if url:
        check_url(url, settings.outbound_hosts)
    elif given.get("name") not in operators_programs(settings):
        raise InvalidInput("Give the server's `url`, or the `name` of a program that the operator offers.")
    server = ToolServerRow(id=uuid4(), user_id=caller().user_id, name=given.get("name") or host_of(url), allowed=[])
    server.url = services().vault.seal(url) if url else None
    return _saved(server, given, refresh=True)


@blueprint.get("/tools/<uuid:id>")
@blueprint.response(200, ToolServerSchema)
def show_server(id: UUID) -> Json:
    """One server"""
    with transaction() as db:
        return _shown(owned(db, ToolServerRow, id, "server"))


@blueprint.patch("/tools/<uuid:id>")
@blueprint.arguments(ToolServerChangeSchema)
@blueprint.response(200, ToolServerSchema)
def change_server(changes: Json, id: UUID) -> Json:
    """Say which tools may run unasked. With a new `token`, or an empty body, the tools are listed again"""
    with transaction() as db:
        server = owned(db, ToolServerRow, id, "server")
    return _saved(server, changes, refresh=changes.keys() != {"allowed"})


@blueprint.delete("/tools/<uuid:id>")
@blueprint.response(204)
def remove_server(id: UUID) -> None:
    """Remove a server"""
    with transaction() as db:
        db.delete(owned(db, ToolServerRow, id, "server"))


def _saved(server: ToolServerRow, given: Json, *, refresh: bool) -> Json:
    # The SDK takes 50 MB, which a service at rest should not hold.
    from novaberg_app.world.tool_servers import list_tools

    if "token" in given:
        server.token = services().vault.seal(given["token"].strip()) if given["token"].strip() else None
    if refresh:
        before, server.tools = server.tools or [], list_tools(services(), server)
        # A tool that has changed is no longer the one that was allowed.
        server.allowed = [tool["name"] for tool in server.tools if tool in before and tool["name"] in server.allowed]
    if unknown := set(given.get("allowed", ())) - {tool["name"] for tool in server.tools}:
        raise InvalidInput(f"The server has no tool {min(unknown)[:80]!r}.", field="allowed")
    server.allowed = sorted(set(given.get("allowed", server.allowed)))
    with transaction() as db:
        return _shown(db.merge(server))


def _shown(server: ToolServerRow) -> Json:
    tools = [tool | {"allowed": tool["name"] in server.allowed} for tool in server.tools]
    return vars(server) | {"tools": tools, "host": server.url and host_of(services().vault.shown(server.url))}
