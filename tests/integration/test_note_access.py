"""Every route and MCP tool, tried as a member, a former member and a stranger. New ones are found by themselves."""

import itertools
import json
import re
from types import SimpleNamespace

import pytest
import requests

from novaberg_app.api.context import PREFIX
from tests.support.sharing import member_path, share, write_as_in_chat

SHARED, PRIVATE = "saffron", "zeppelin"
# What a field is filled with. Any other text is the shared note's title, which every one of them may know.
TITLE = "Shopping list"
BY_FORMAT = {"date-time": "2093-03-16T09:00:00", "date": "2093-03-16"}
# They would end the caller's own account or membership before the other routes are tried.
LAST = [("delete", f"{PREFIX}/notes/{{id}}"), ("delete", f"{PREFIX}/me")]


@pytest.fixture(params=["member", "former member", "stranger"])
def scene(request, stack, user):
    """Sam has a shared list, and a private row of many kinds."""
    caller, lu = stack.new_user("Kim"), stack.new_user("Lu")
    path = share(user, lu, *([] if request.param == "stranger" else [caller]), title=TITLE)
    if request.param == "former member":
        user.delete(member_path(user, path, "Kim"))
    item = user.post(f"{path}/items", text=SHARED)
    own = user.post("/notes", title=f"{PRIVATE} list", items=[{"text": PRIVATE}])
    undo = write_as_in_chat(stack, user, path, append=SHARED)
    rows = [
        own,
        user.post(f"/notes/{own['id']}/invitations"),
        user.post("/events", title=PRIVATE, starts_at="2093-03-16T09:00"),
        user.post("/memories", text=PRIVATE),
        user.post("/directives", text=PRIVATE),
        user.post("/keys", name=PRIVATE),
    ]
    turn_id = user.post("/turns", turns=[{"role": "user", "content": PRIVATE}], extract=False)["ids"][0]
    return SimpleNamespace(
        caller=caller,
        is_member=request.param == "member",
        note_id=path.rpartition("/")[2],
        foreign_ids=[*(row["id"] for row in rows), turn_id, undo.split("/")[2], user.id],
        inner_ids=[item["id"], own["items"][0]["id"], user.get(path)["members"][1]["id"]],
        hidden=[PRIVATE, user.id, lu.id, *([] if request.param == "member" else [SHARED])],
        path=path,
    )


def example(schema, document, note_id):
    """Return a value that fits the schema, with what it requires, and with the note's id wherever an id may stand."""
    if "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    kind = next(iter(schema["type"])) if isinstance(schema.get("type"), list) else schema.get("type")
    if kind == "object":
        required = schema.get("required", ())
        wanted = {
            name: inner
            for name, inner in schema.get("properties", {}).items()
            if not inner.get("readOnly") and (name in required or inner.get("format") == "uuid")
        }
        return {name: example(inner, document, note_id) for name, inner in wanted.items()}
    if kind == "array":
        return [example(schema["items"], document, note_id)]
    plain = {"integer": 1, "number": 0.5, "boolean": True}.get(kind) or (BY_FORMAT | {"uuid": note_id}).get(
        schema.get("format"), TITLE
    )
    # A documented example may be a real address, which the service would then call.
    return next(iter(schema.get("enum") or [plain]))


def belongings(user, path):
    lists = [user.items(each) for each in ("/events", "/directives", "/turns", "/invitations")]
    private = [note for note in user.items("/notes") if not path.endswith(note["id"])]
    ids = [[row["id"] for row in user.items(each)] for each in ("/keys", "/memories")]
    return [[row for row in rows if PRIVATE in json.dumps(row) or "note_id" in row] for rows in lists], private, ids


def test_routes_reach_only_the_shared_note_and_only_for_a_member(stack, user, scene):
    document = requests.get(f"{stack.url}/openapi.json", timeout=30).json()
    operations = [
        (method, path) for path, item in document["paths"].items() for method in item if method != "parameters"
    ]
    operations.sort(key=lambda each: (each in LAST and 1 + LAST.index(each), each[0] == "delete"))
    before, note, reached = belongings(user, scene.path), user.get(scene.path), set()
    with requests.Session() as http:
        http.headers["Authorization"] = f"Bearer {scene.caller.key}"
        for method, template in operations:
            operation = document["paths"][template][method]
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")
            query = {
                each["name"]: example(each["schema"], document, scene.note_id)
                for each in operation.get("parameters", ())
                if each.get("in") == "query" and each.get("required")
            }
            places = len(re.findall("{", template))
            for ids in itertools.product(*[[scene.note_id, *scene.foreign_ids], *[scene.inner_ids] * 3][:places]):
                url = stack.url + re.sub(r"\{\w+\}", "{}", template).format(*ids)
                given = body and example(body, document, scene.note_id)
                with http.request(method, url, params=query, json=given, stream=True, timeout=120) as response:
                    text = "" if "event-stream" in response.headers.get("Content-Type", "") else response.text
                tried = (method, template, ids, response.status_code, text[:300])
                assert response.status_code != 500, tried
                assert not [word for word in scene.hidden if word in text and word not in ids], tried
                if ids and response.ok:
                    assert scene.is_member and ids[0] == scene.note_id, tried
                if (ids and response.ok) or SHARED in text:
                    reached.add(f"{method} {template.removeprefix(PREFIX)}")
    after = belongings(user, scene.path)
    assert after == before
    if scene.is_member:
        assert reached >= {"get /notes", "get /recall", "get /export", "post /notes/{id}/items", "delete /notes/{id}"}
        assert [each["name"] for each in user.get(scene.path)["members"]] == ["Sam", "Lu"]
    else:
        assert (reached, user.get(scene.path)) == (set(), note)


def test_mcp_tools_reach_only_the_shared_note_and_only_for_a_member(stack, user, scene):
    def ask(method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        headers = {"Authorization": f"Bearer {scene.caller.key}"}
        return requests.post(f"{stack.url}/mcp", json=message, headers=headers, timeout=120).json()["result"]

    before, note, reached = belongings(user, scene.path), user.get(scene.path), set()
    for tool in ask("tools/list")["tools"]:
        schema = tool["inputSchema"]
        for id, words in ((scene.note_id, TITLE), (scene.foreign_ids[0], "list")):
            required = dict.fromkeys(schema.get("required", ()), words)
            extras = [{name: example(inner, {}, id)} for name, inner in schema["properties"].items()]
            for arguments in [{}, *extras, *(example(schema, {}, id) | each for each in extras)]:
                text = json.dumps(ask("tools/call", name=tool["name"], arguments=required | arguments))
                assert not [word for word in scene.hidden if word in text], (tool["name"], arguments)
                reached |= {tool["name"]} if SHARED in text else set()
    assert belongings(user, scene.path) == before
    assert reached >= {"notes", "recall"} if scene.is_member else (reached, user.get(scene.path)) == (set(), note)
