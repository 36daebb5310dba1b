"""What one device changes, another sees, and cannot overwrite unawares."""

import pytest
import requests

from tests.support.client import events_of
from tests.support.memory import add_past


@pytest.mark.parametrize(
    ("path", "body", "name"),
    [
        ("/notes", {"title": "Plan"}, "title"),
        ("/events", {"title": "Plan", "starts_at": "2090-01-01"}, "title"),
        ("/facts", {"attribute": "hobby", "value": "Plan"}, "value"),
        ("/memories", {"text": "Plan"}, "text"),
        ("/directives", {"text": "Plan"}, "text"),
        ("/goals", {"text": "Plan"}, "text"),
        ("/characters", {"name": "Plan"}, "name"),
    ],
)
def test_an_edit_against_a_stale_copy_is_refused(user, path, body, name):
    own = f"{path}/{user.post(path, **body)['id']}"
    user.patch(own, **{name: "First", "expected": {name: "Plan"}})
    late = user.request("PATCH", own, json={name: "Second", "expected": {name: "Plan"}})
    assert (late.status_code, late.json()["error"]["code"], user.get(own)[name]) == (409, "stale", "First")


def test_the_stream_names_what_has_changed_for_its_own_user(user, stack):
    with user.request("GET", "/stream", params={"changes": True}, stream=True) as response:
        stack.new_user().post("/directives", text="No emoji")
        user.post("/notes", title="Plan")
        changed = []
        for name, data, _ in events_of(response):
            if name == "change" and {"notes", "anything"} & set(changed := [*changed, *data["changed"]]):
                break
    assert "directives" not in changed


def test_turns_can_be_listed_in_their_own_time_from_any_of_them(user):
    user.chat("today")
    _, second, _ = add_past(user, "first", "second", "third")

    def listed(**query):
        return [turn["content"] for turn in user.items("/turns", limit=2, **query) if turn["role"] == "user"]

    assert listed() == ["third", "second", "first", "today"]
    assert listed(order="newest") == ["today", "third", "second", "first"]
    assert (listed(order="newest", start=second), listed(order="oldest", start=second)[0]) == (
        ["second", "first"],
        "second",
    )
    assert listed(order="oldest", since="2024-01-03") == ["third", "today"]


def test_a_sign_in_link_ends_with_the_device_that_made_it(user, stack):
    token = user.post("/sign-in-links")["url"].rpartition("=")[2]
    (key,) = user.items("/keys")
    assert (key["current"], bool(key["used_at"])) == (True, True)
    user.delete(f"/keys/{key['id']}")
    signing_in = requests.post(
        f"{stack.url}/api/v1/session", json={"token": token}, headers={"X-Novaberg-Page": "1"}, timeout=60
    )
    assert signing_in.status_code == 401


def test_one_occurrence_can_be_all_day_and_elsewhere(user):
    series = user.post("/events", title="Choir", starts_at="2090-01-09T19:00", rrule="FREQ=WEEKLY;COUNT=2")
    user.patch(f"/events/{series['id']}", occurrence="2090-01-16", starts_at="2090-01-16", location="Abbey")
    shown = [
        (e["starts_at"][:16], e["all_day"], e["location"]) for e in user.items("/events", **{"from": "2090-01-01"})
    ]
    assert shown == [("2090-01-09T19:00", False, ""), ("2090-01-16", True, "Abbey")]
