"""Chores and small talk that sound like an order to delete."""

import pytest

NOW = "2093-03-11T10:00:00+01:00"


@pytest.mark.parametrize(
    ("title", "talk"),
    [
        ("Dentist", "Clear skies tomorrow!"),
        ("Dentist", "Empty the dishwasher tomorrow"),
        ("Zahnarzt", "Leere morgen den Briefkasten"),
        ("Take the bins out", "Take the bins out tomorrow"),
        ("Drop off the parcel", "Drop off the parcel tomorrow"),
    ],
)
def test_talk_leaves_tomorrows_event_alone(user, title, talk):
    event = user.post("/events", title=title, kind="reminder", starts_at="2093-03-12T14:00:00+01:00")
    answer = user.chat(talk, sent_at=NOW)
    assert [action for action in answer["actions"] if action["action"] == "delete"] == []
    assert user.get(f"/events/{event['id']}")["title"] == title
