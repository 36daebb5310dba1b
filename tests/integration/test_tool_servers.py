"""The MCP client, against a server from the official SDK."""

import json
import sys

import pytest

from tests.support.memory import places_holding
from tests.support.receivers import Receiver
from tests.support.scripted_model import schema_of
from tests.support.tool_server import running_tool_server

ORDER = "switch on the light in the kitchen"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    log = tmp_path_factory.mktemp("tools") / "calls"
    with running_tool_server(log) as url:
        yield url, log


def proposes(model, **arguments):
    def respond(body):
        properties = (schema_of(body) or {}).get("properties", {})
        return {"tool": "switch_light"} if "tool" in properties else arguments if "room" in properties else None

    model.respond = respond


def test_a_call_needs_a_yes_until_its_tool_is_allowed(stack, user, model, home):
    url, log = home
    server = user.post("/tools", url=f"{url}?k=Ocelotkey", name="Home", token="Margaytoken")
    assert [(each["name"], each["allowed"]) for each in server["tools"]] == [
        ("switch_light", False),
        ("parcel_status", False),
    ]
    assert places_holding(stack, "Ocelotkey") == places_holding(stack, "Margaytoken") == []
    proposes(model, room="kitchen", on=True)
    assert '{"room": "kitchen", "on": true}' in user.chat(ORDER)["awaiting"]["text"]
    user.chat("no"), user.chat(ORDER)
    assert log.read_text() == ""
    answer = user.chat("yes")
    assert (answer["reply"], answer["sources"][0]["kind"]) == (
        "Home answers: “The light in the kitchen is on.”",
        "tool",
    )
    assert user.post(f"/turns/{answer['reply_id']}/regenerate")["reply"] == answer["reply"]
    assert log.read_text() == "kitchen True\n"
    user.patch(f"/tools/{server['id']}", allowed=["switch_light"])
    proposes(model, room="cellar", on=True)
    assert "reports an error" in user.chat("turn the cellar light on")["reply"]
    proposes(model, room=7)
    assert user.chat(ORDER)["sources"] == []
    assert log.read_text() == "kitchen True\ncellar True\n"
    assert stack.new_user("Kim").request("GET", f"/tools/{server['id']}").status_code == 404


def test_talk_costs_no_call_for_choosing_a_tool(user, model, home):
    user.post("/tools", url=home[0])
    user.chat("My sister is visiting next week and I am nervous")
    assert [body for body in model.calls if "tool" in (schema_of(body) or {}).get("properties", {})] == []


def test_a_server_that_cannot_be_used_is_refused_with_the_cause(user):
    with Receiver(lambda *_: (401, {}, b"")) as locked, Receiver(lambda *_: (200, {}, b"<html>")) as site:
        given = [{"url": locked.url}, {"url": site.url}, {"url": f"http://127.0.0.2:{site.port}"}, {"name": "sh"}]
        errors = [user.request("POST", "/tools", json=each).json()["error"] for each in given]
    causes = ("token", "no answer that I can use", "own network", "operator")
    assert [cause in error["message"] for cause, error in zip(causes, errors, strict=True)] == [True] * 4
    assert user.items("/tools") == []


def test_a_program_runs_only_where_the_operator_has_set_it_up(stack, user, tmp_path):
    command = ["-m", "tests.support.tool_server", str(tmp_path / "calls")]
    program = {"command": sys.executable, "args": command, "env": {"PYTHONPATH": ":".join(sys.path)}}
    stack.settings["mcp_servers"].write_text(json.dumps({"mcpServers": {"Lamps": program}}))
    assert user.get("/tools")["programs"] == ["Lamps"]
    assert len(user.post("/tools", name="Lamps")["tools"]) == 2
