"""/mcp, played by the official client."""

import asyncio

import httpx2
import requests
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


def with_mcp(user, steps):
    async def run():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {user.key}"}, timeout=60) as http,
            Client(streamable_http_client(f"{user.url}/mcp", http_client=http)) as client,
        ):
            return await steps(client)

    return asyncio.run(run())


def call(user, tool, **arguments):
    return with_mcp(user, lambda client: client.call_tool(tool, arguments))


def test_it_lists_four_tools_and_needs_a_key(user):
    listed = with_mcp(user, lambda client: client.list_tools())
    assert [tool.name for tool in listed.tools] == ["recall", "remember", "notes", "agenda"]
    assert requests.post(f"{user.url}/mcp", json={}, timeout=30).status_code == 401


def test_what_is_remembered_is_recalled_by_its_user_only(stack, user):
    call(user, "remember", text="I am allergic to walnuts")
    assert "walnuts" in call(user, "recall", query="Which allergies do I have?").structured_content["items"][0]["text"]
    assert len(user.items("/facts")) == 1
    assert call(stack.new_user("Kim"), "recall", query="walnuts").structured_content == {"items": []}


def test_notes_are_created_added_to_and_listed(user):
    call(user, "notes", title="Shopping", items=["milk"])
    call(user, "notes", title="shopping", items=["eggs"])
    (note,) = call(user, "notes").structured_content["items"]
    assert [item["text"] for item in note["items"]] == ["milk", "eggs"]


def test_the_agenda_gives_occurrences(user):
    user.post("/events", title="Choir", starts_at="2030-01-07T19:00:00", rrule="FREQ=WEEKLY")
    items = call(user, "agenda", **{"from": "2030-01-08", "to": "2030-01-21"}).structured_content["items"]
    assert [item["starts_at"] for item in items] == ["2030-01-14T19:00:00+01:00", "2030-01-21T19:00:00+01:00"]


def test_a_bad_argument_comes_back_as_a_result_that_names_it(user):
    result = call(user, "agenda", to="soon")
    assert (result.is_error, result.content[0].text.startswith("to:")) == (True, True)


def post(user, headers, version="2026-07-28", method="server/discover"):
    meta = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {"_meta": meta}}
    sent = {"Authorization": f"Bearer {user.key}", "MCP-Protocol-Version": version, "Mcp-Method": method} | headers
    return requests.post(f"{user.url}/mcp", json=message, headers=sent, timeout=30)


def test_each_request_names_its_version_and_comes_from_no_foreign_page(user):
    assert "2026-07-28" in post(user, {"Origin": user.url}).json()["result"]["supportedVersions"]
    assert post(user, {"Origin": "https://example.org"}).status_code == 403
    refused = [post(user, {}, version="1999-01-01"), post(user, {"Mcp-Method": "ping"}), post(user, {}, method="x/y")]
    assert [(each.status_code, each.json()["error"]["code"]) for each in refused] == [
        (400, -32022),
        (400, -32020),
        (404, -32601),
    ]


def test_a_batch_is_answered_in_the_version_that_has_them(user):
    batch = [{"jsonrpc": "2.0", "id": id, "method": "ping"} for id in (1, 2)]
    batch.append({"jsonrpc": "2.0", "method": "notifications/initialized"})

    def sent(version):
        headers = {"Authorization": f"Bearer {user.key}", "MCP-Protocol-Version": version}
        return requests.post(f"{user.url}/mcp", json=batch, headers=headers, timeout=30)

    assert [each["id"] for each in sent("2025-03-26").json()] == [1, 2]
    assert sent("2025-06-18").status_code == 400
