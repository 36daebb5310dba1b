"""Keys, errors and limits."""

import json
from uuid import UUID

import pytest
import requests
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from novaberg_app.store import turns
from novaberg_app.store.characters import find_pair
from novaberg_app.store.models import Base
from tests.support.client import Client, events_of
from tests.support.stack import ADMIN_KEY

JSON = {"Content-Type": "application/json"}


def refusal(response):
    return response.status_code, response.json()["error"]["message"]


def test_models_and_migrations_agree(stack):
    with stack.services.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_only_the_admin_creates_users(stack, user):
    body = {"name": "Kim"}
    assert user.request("POST", "/users", json=body).status_code == 403
    assert Client(stack.url, "wrong").request("POST", "/users", json=body).status_code == 401
    status, message = refusal(Client(stack.url, ADMIN_KEY).request("POST", "/users", json=body | {"timezone": "Mars"}))
    assert (status, "timezone" in message) == (422, True)


def test_a_key_is_shown_once_and_works_until_it_is_revoked(stack, user):
    created = user.post("/keys", name="Phone")
    phone = Client(stack.url, created["key"])
    assert phone.get("/me")["id"] == user.id
    assert not any("key" in key for key in user.items("/keys"))
    user.delete(f"/keys/{created['id']}")
    assert phone.request("GET", "/me").status_code == 401


def test_a_calendar_key_opens_nothing_else(stack, user):
    calendar = Client(stack.url, user.post("/keys", name="Calendar", scope="calendar")["key"])
    assert calendar.request("GET", "/turns").status_code == 401


def test_another_users_id_is_not_found(stack, user):
    answer, other = user.chat("Hello"), stack.new_user("Kim")
    assert other.request("GET", f"/turns/{answer['turn_id']}").status_code == 404
    assert other.request("POST", f"/turns/{answer['reply_id']}/regenerate").status_code == 404
    assert other.request("POST", "/chat", json={"message": "x", "replaces": answer["turn_id"]}).status_code == 404
    assert other.request("DELETE", f"/keys/{user.items('/keys')[0]['id']}").status_code == 404


def test_times_follow_the_users_zone(user):
    user.chat("Hello", sent_at="2026-07-01T12:00:00Z")
    assert user.patch("/me", timezone="Asia/Tokyo", quiet_from="23:30")["quiet_from"] == "23:30"
    assert user.items("/turns")[0]["at"] == "2026-07-01T21:00:00+09:00"


def test_pages_hold_every_turn_once(user):
    for number in range(3):
        user.chat(f"Number {number}")
    assert [turn["seq"] for turn in user.items("/turns", limit=4)] == [6, 5, 4, 3, 2, 1]
    assert user.request("GET", "/turns?cursor=nonsense").status_code == 422


@pytest.mark.parametrize(
    ("body", "headers", "status", "cause"),
    [
        (json.dumps({"message": "x" * 32_001}), JSON, 422, "32,000"),
        ('{"message": " \\u0000 "}', JSON, 422, "message: Must not be empty"),
        ('{"message": "x", "mesage": 1}', JSON, 422, "mesage: Unknown field"),
        ('{"message": "x", "sent_at": "0001-01-01T00:00:00"}', JSON, 422, "sent_at"),
        ('{"message": "x", "character": "nobody"}', JSON, 404, "nobody"),
        ("[]", JSON, 422, "body"),
        ('{"message": ', JSON, 400, "not valid JSON"),
        (b'{"message": "\xfc"}', JSON, 400, "UTF-8"),
        ('{"message": "x"}', {"Content-Type": "text/plain"}, 415, "application/json"),
        ("[" * 65 + "]" * 65, JSON, 400, "64 levels"),
        ("[" * 100_000, JSON, 400, "64 levels"),
        (b" " * (8 * 2**20 + 1), JSON, 413, "8 MB"),
        ((b" " * 2**20 for _ in range(9)), JSON, 413, "8 MB"),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_a_bad_body_gets_an_error_that_names_the_cause(user, body, headers, status, cause):
    answered, message = refusal(user.request("POST", "/chat", data=body, headers=headers))
    assert (answered, cause in message) == (status, True), message
    assert user.items("/turns") == []


def test_the_six_hundred_and_first_message_in_a_minute_is_refused(stack, user):
    with stack.services.database.transaction() as db:
        pair = find_pair(db, UUID(user.id))
        for _ in range(600):
            turns.add_turn(db, pair, "user", "Hi", stack.now())
    refused = user.request("POST", "/chat", json={"message": "Once more"})
    assert (refused.status_code, "Retry-After" in refused.headers) == (429, True)


def test_the_stream_resumes_without_gaps(user):
    user.chat("One")
    user.chat("Two")
    with user.request("GET", "/stream", headers={"Last-Event-ID": "1"}, stream=True) as response:
        events = events_of(response)
        missed = [next(events)[2] for _ in range(3)]
        user.chat("Three")
        name, turn, _ = next(events)
    assert (missed, name, turn["content"]) == (["2", "3", "4"], "turn", "Three")


def test_analyze_reads_texts_and_stores_nothing(user, model):
    texts = ["Mein Hund ist heute gestorben.", "Remind me tomorrow at 9am to call the bank", ""]
    grief, command, empty = user.post("/analyze", texts=texts, at="2026-03-02T12:00:00+01:00")["items"]
    assert (grief["sector"], grief["route"]) == ("sadness", "chat")
    assert (command["route"], command["times"][0]["value"]) == ("timeline.create", "2026-03-03T09:00:00+01:00")
    assert (empty["emotion"], empty["sector"]) == ("neutral", None)
    assert (model.calls, user.items("/turns")) == ([], [])


def test_openapi_describes_every_route(stack):
    paths = requests.get(f"{stack.url}/openapi.json", timeout=30).json()["paths"]
    assert {"/api/v1/chat", "/api/v1/turns/{id}/regenerate", "/healthz"} <= set(paths)


def test_metrics_and_logs_tell_of_a_turn_without_its_words(stack, user):
    answer = user.chat("My parrot is called Zwiebelkuchen and I love him.")
    user.settle()
    metrics = requests.get(f"{stack.url}/metrics", timeout=30).text
    assert 'novaberg_node_seconds_count{node="perception",path="nova"}' in metrics
    assert 'novaberg_model_calls_total{node="responder",path="reply"}' in metrics
    assert answer["turn_id"] in stack.logs()
    assert "Zwiebelkuchen" not in metrics + stack.logs()
