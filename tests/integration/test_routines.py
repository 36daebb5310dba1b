"""The briefing, and reminders that nag."""

from datetime import datetime

import pytest

from novaberg_app.agents.timeline.reminders import deliver_due

MONDAY = "2090-01-09T12:00:00"


def rung(stack, user, at):
    """Return what is delivered at this time."""
    before = len(user.items("/turns"))
    deliver_due(stack.services.database, stack.services.settings, datetime.fromisoformat(f"2090-01-{at}+01:00"))
    turns = user.items("/turns")
    return [turn["content"] for turn in turns[: len(turns) - before]]


@pytest.mark.parametrize(
    "wish",
    [
        "every morning at 7 tell me my day",
        "can you give me a daily briefing at 7am",
        "Sag mir jeden Morgen um 7, was ansteht",
        "Ich möchte täglich um 7 Uhr einen Tagesüberblick",
    ],
)
def test_a_briefing_is_asked_for_in_plain_words(user, wish):
    user.chat(wish, sent_at=MONDAY)
    (event,) = user.items("/events")
    assert (event["kind"], event["starts_at"], event["rrule"]) == (
        "briefing",
        "2090-01-10T07:00:00+01:00",
        "FREQ=DAILY",
    )
    user.delete(f"/events/{event['id']}")


def test_the_briefing_tells_the_day_and_can_be_moved_and_ended(user, stack, model):
    user.chat("every morning at 7 tell me my day", sent_at=MONDAY)
    user.post("/events", title="Dentist", starts_at="2090-01-10T15:00", location="Ring 3", remind_minutes_before=None)
    user.post("/events", title="Ida", kind="birthday", starts_at="2090-01-13")
    user.post("/notes", title="To-do list", items=[{"text": "tax"}, {"text": "laundry", "done": True}])
    assert rung(stack, user, "10T07:00:01") == [
        "Good morning, Sam. Today is Tuesday, 10 January.\n\nIn your calendar:\n- 15:00 Dentist (Ring 3)\n\n"
        "Still to do:\n- tax\n\nBirthdays ahead:\n- “Ida” on Friday, 13 January"
    ]
    user.chat("tell me my day every morning at 8", sent_at="2090-01-10T09:00:00")
    assert [each["starts_at"][11:16] for each in user.items("/events") if each["kind"] == "briefing"] == ["08:00"]
    user.chat("stop the morning briefing", sent_at="2090-01-10T09:01:00")
    assert (rung(stack, user, "11T08:00:01"), model.plain_calls) == ([], [])


@pytest.mark.parametrize(
    "wish",
    [
        "Remind me at 6pm to take my pills and nag me until it's done",
        "Erinnere mich um 18 Uhr an die Tabletten, bis ich sie genommen habe",
    ],
)
def test_a_reminder_nags_until_it_is_done(user, stack, wish):
    assert "15" in user.chat(wish, sent_at=MONDAY)["reply"]
    (event,) = user.items("/events")
    assert "until" not in event["title"]
    assert [len(rung(stack, user, f"09T18:{at}")) for at in ("00:01", "10:00", "15:02")] == [1, 0, 1]
    user.chat("Done", sent_at="2090-01-09T18:16:00", event_id=event["id"])
    assert rung(stack, user, "09T19:00:00") == []


def test_nagging_rests_in_the_quiet_hours(user, stack):
    event = user.post("/events", kind="reminder", title="Bins", starts_at="2090-01-09T21:50", nag_minutes=15)
    assert [len(rung(stack, user, at)) for at in ("09T21:50:01", "10T03:00:00", "10T08:00:01")] == [1, 0, 1]
    user.delete(f"/events/{event['id']}")


def test_a_briefing_beside_another_command_loses_neither(user):
    user.chat("Every morning at 7 tell me my day. Put eggs on my shopping list.")
    assert [event["kind"] for event in user.items("/events")] == ["briefing"]
    assert [item["text"] for item in user.items("/notes")[0]["items"]] == ["eggs"]
