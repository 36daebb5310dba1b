"""/notes, /events and /directives."""

import pytest


def starts(user, first, last):
    return [event["starts_at"] for event in user.items("/events", **{"from": first, "to": last}, limit=2)]


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("/notes", {"title": "Einkauf", "items": [{"text": "Käse"}]}, "title"),
        ("/events", {"title": "Zahnarzt", "starts_at": "2093-03-12T14:00"}, "title"),
        ("/directives", {"text": "Never use emoji"}, "text"),
    ],
)
def test_a_row_is_created_changed_and_deleted_by_its_owner_only(stack, user, path, body, field):
    own = f"{path}/{user.post(path, **body)['id']}"
    stranger = stack.new_user()
    assert [stranger.request(verb, own, json={}).status_code for verb in ("GET", "PATCH", "DELETE")] == [404] * 3
    assert user.patch(own, **{field: "<b>'; --"})[field] == user.get(own)[field] == "<b>'; --"
    user.delete(own)
    assert user.items(path) == []


def test_a_note_can_be_recalled_until_it_is_deleted(user):
    note = user.post("/notes", title="Garage", text="The spare key is under the blue flowerpot")
    assert [hit["id"] for hit in user.get("/recall", q="spare key", kind="note")["items"]] == [note["id"]]
    user.delete(f"/notes/{note['id']}")
    assert user.get("/recall", q="spare key", kind="note")["items"] == []


def test_one_occurrence_can_be_skipped_or_moved_and_the_rest_keep_their_local_hour(user):
    id = user.post(
        "/events", title="Yoga", starts_at="2093-03-16T09:00", ends_at="2093-03-16T10:00", rrule="FREQ=WEEKLY"
    )["id"]
    _, second, third = user.items("/events", **{"from": "2093-03-16", "to": "2093-03-30"})
    user.delete(f"/events/{id}", occurrence=second["occurrence"])
    moved = user.patch(f"/events/{id}", occurrence=third["occurrence"], starts_at="2093-04-07T18:00")
    assert moved["ends_at"] == "2093-04-07T19:00:00+02:00"
    assert starts(user, "2093-03-16", "2093-04-07") == [
        "2093-03-16T09:00:00+01:00",
        "2093-04-06T09:00:00+02:00",
        "2093-04-07T18:00:00+02:00",
    ]


def test_an_all_day_event_keeps_its_dates_in_another_zone(user):
    user.post("/events", title="Trip", starts_at="2093-05-03", ends_at="2093-05-05")
    user.patch("/me", timezone="America/Los_Angeles")
    assert [starts(user, day, day) for day in ("2093-05-02", "2093-05-05", "2093-05-06")] == [[], ["2093-05-03"], []]


def test_a_reminder_moves_with_its_event(user):
    id = user.post("/events", title="Vet", starts_at="2093-05-03T10:00", remind_minutes_before=30)["id"]
    assert user.patch(f"/events/{id}", starts_at="2093-05-04T12:00")["remind_at"] == "2093-05-04T11:30:00+02:00"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"rrule": "FREQ=SECONDLY"}, "rrule"),
        ({"rrule": "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"}, "never comes"),
        ({"rrule": "FREQ=DAILY;INTERVAL=0"}, "INTERVAL"),
        ({"rrule": "FREQ=WEEKLY;BYDAY=XX"}, "rrule"),
        ({"ends_at": "2093-05-02T10:00"}, "ends_at"),
        ({"remind_at": "2093-05-03T09:00", "remind_minutes_before": 5}, "remind_at"),
    ],
)
def test_an_impossible_event_is_refused_with_its_cause(user, fields, cause):
    response = user.request("POST", "/events", json={"title": "x", "starts_at": "2093-05-03T10:00"} | fields)
    assert (response.status_code, user.items("/events")) == (422, [])
    assert cause in response.json()["error"]["message"]
