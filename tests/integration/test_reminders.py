"""Reminders fire once. Most tests are their own poller, at times so far ahead that the workers see nothing due."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sqlalchemy import event

from novaberg_app.agents.timeline.reminders import deliver_due
from novaberg_app.channels.outbox import send_queued
from novaberg_app.store.models.actions import EventRow
from tests.support.client import wait_for


def poll(stack, at, settings=None):
    deliver_due(stack.services.database, settings or stack.services.settings, datetime.fromisoformat(f"{at}+01:00"))


def reminders(user, **params):
    return [turn["content"] for turn in user.items("/turns", **params) if turn["origin"] == "reminder"]


def test_the_workers_deliver_a_reminder_without_the_model(user, model):
    model.down = True
    user.chat("Remind me in 3 hours to drain the beans", sent_at=(datetime.now(UTC) - timedelta(hours=3)).isoformat())
    (text,) = wait_for(lambda: reminders(user))
    assert text.startswith("Reminder: Drain the beans")


def test_a_reminder_between_two_polls_fires_once(stack, user):
    user.post("/events", kind="reminder", title="Tea", starts_at="2090-01-10T15:00")
    poll(stack, "2090-01-10T14:59:55")
    assert reminders(user) == []
    poll(stack, "2090-01-10T15:00:05")
    poll(stack, "2090-01-10T15:00:15")
    assert reminders(user) == ["Reminder: Tea"]


def test_two_pollers_and_one_that_died_before_its_commit_deliver_once(stack, user):
    user.chat("Erinnere mich in 3 Stunden, die Bohnen abzugießen", sent_at="2090-01-10T12:00:00+01:00")

    def die(*_):
        raise SystemExit

    event.listen(EventRow, "after_update", die)
    try:
        with pytest.raises(SystemExit):
            poll(stack, "2090-01-10T15:00:01")
    finally:
        event.remove(EventRow, "after_update", die)
    with ThreadPoolExecutor(4) as pollers:
        list(pollers.map(lambda _: poll(stack, "2090-01-10T15:00:02"), range(4)))
    assert reminders(user) == ["Erinnerung: Bohnen abgießen"]


def test_after_an_outage_a_series_gives_one_late_notice_then_todays_and_goes_on(stack, user):
    id = user.post("/events", kind="reminder", title="Pills", starts_at="2090-01-01T08:00", rrule="FREQ=DAILY")["id"]
    for at in ("2090-01-05T12:00:00", "2090-01-05T12:00:01", "2090-01-06T08:00:01"):
        poll(stack, at)
    user.delete(f"/events/{id}")
    missed, todays, next_days = reversed(reminders(user))
    assert ("yesterday" in missed, "today" in todays, next_days) == (True, True, "Reminder: Pills")


@pytest.mark.parametrize("rule", [None, "FREQ=WEEKLY;COUNT=2"])
@pytest.mark.parametrize(
    "snooze", ["Remind me again in 10 minutes.", "snooze", "Erinnere mich in 10 Minuten noch mal."]
)
def test_a_snoozed_reminder_fires_once_more(stack, user, snooze, rule):
    user.post("/events", kind="reminder", title="Tea", starts_at="2090-01-10T15:00", rrule=rule)
    poll(stack, "2090-01-10T15:00:01")
    assert "15:10" in user.chat(snooze, sent_at="2090-01-10T15:00:30+01:00")["reply"]
    for at in ("15:09:00", "15:10:31", "15:11:00"):
        poll(stack, f"2090-01-10T{at}")
    assert (len(reminders(user)), len(user.items("/events"))) == (2, 1)


def test_a_reminder_comes_from_who_booked_it_and_done_ends_it(stack, user):
    user.post("/characters", name="Rex", shares_data=True)
    user.chat("Remind me at 3pm to stretch", sent_at="2090-01-10T12:00:00+01:00", character="rex")
    poll(stack, "2090-01-10T15:00:01")
    assert (reminders(user), reminders(user, character="rex")) == ([], ["Reminder: Stretch"])
    user.chat("Done", sent_at="2090-01-10T15:01:00+01:00", character="rex")
    assert [each["done"] for each in user.items("/events")] == [True]


def test_a_notification_is_retried_until_it_is_taken_and_then_sent_no_more(stack, user):
    received = []

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            if self.path == f"/{user.id}":
                received.append(body)
            self.send_response(500 if received == [body] else 200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = replace(stack.services.settings, notify_url=f"http://127.0.0.1:{server.server_port}/{{user}}")
        user.post("/events", kind="reminder", title="Tee für Jörg", starts_at="2090-01-10T15:00")
        poll(stack, "2090-01-10T15:00:01", settings)
        wait_for(lambda: send_queued(stack.services.database, settings) or len(received) == 2)
        send_queued(stack.services.database, settings)
        server.shutdown()
    assert received == ["Reminder: Tee für Jörg"] * 2


def test_a_reminder_that_fails_holds_up_no_other_and_is_tried_again(stack, user):
    for title, at in (("Broken", "14:59"), ("Tea", "15:00")):
        user.post("/events", kind="reminder", title=title, starts_at=f"2090-01-10T{at}")

    def fail(_mapper, _connection, row):
        if row.title == "Broken":
            raise ValueError

    event.listen(EventRow, "before_update", fail)
    try:
        poll(stack, "2090-01-10T15:00:01")
    finally:
        event.remove(EventRow, "before_update", fail)
    assert reminders(user) == ["Reminder: Tea"]
    poll(stack, "2090-01-10T15:01:02")
    assert reminders(user)[0].startswith("Reminder: Broken")


def test_a_quick_answer_acts_on_the_reminder_that_it_was_sent_with(stack, user):
    for title, at in (("Tea", "14:58"), ("Bins", "14:59"), ("Cat", "15:00")):
        user.post("/events", kind="reminder", title=title, starts_at=f"2090-01-10T{at}")
    poll(stack, "2090-01-10T15:00:01")
    _, bins, tea = (turn["event_id"] for turn in user.items("/turns"))
    user.chat("Done", event_id=tea, sent_at="2090-01-10T15:01:00+01:00")
    user.chat("Remind me again in 10 minutes.", event_id=bins, sent_at="2090-01-10T15:02:00+01:00")
    assert [(each["title"], each["done"], each["starts_at"][11:16]) for each in user.items("/events")] == [
        ("Tea", True, "14:58"),
        ("Cat", False, "15:00"),
        ("Bins", False, "15:12"),
    ]


def test_a_quick_answer_cannot_reach_another_users_event(stack, user):
    other = stack.new_user()
    id = other.post("/events", kind="reminder", title="Tea", starts_at="2095-01-10T15:00")["id"]
    assert user.chat("Done", event_id=id)["actions"] == []
    assert not other.get(f"/events/{id}")["done"]


def test_done_on_an_appointments_alarm_ends_only_the_alarm(stack, user):
    id = user.post("/events", title="Dentist", starts_at="2090-01-10T15:00")["id"]
    poll(stack, "2090-01-10T14:30:01")
    assert "stays in your calendar" in user.chat("Done", sent_at="2090-01-10T14:31:00+01:00")["reply"]
    poll(stack, "2090-01-10T15:00:01")
    assert (len(reminders(user)), user.get(f"/events/{id}")["done"]) == (1, False)


def test_a_default_alarm_that_is_already_late_does_not_ring(stack, user):
    now = datetime.now(UTC)
    user.post("/events", title="Call", starts_at=(now + timedelta(minutes=10)).isoformat())
    deliver_due(stack.services.database, stack.services.settings, now + timedelta(seconds=1))
    assert reminders(user) == []


def test_in_a_new_time_zone_a_daily_reminder_keeps_its_hour_and_an_appointment_its_moment(stack, user):
    pills = user.post("/events", kind="reminder", title="Pills", starts_at="2090-01-10T08:00", rrule="FREQ=DAILY")["id"]
    user.delete(f"/events/{pills}", occurrence="2090-01-12")
    user.post("/events", title="Call", starts_at="2090-01-11T18:00", remind_minutes_before=None)
    poll(stack, "2090-01-10T08:00:01")
    user.patch("/me", timezone="America/New_York")
    # Eight o'clock in New York, on the day on which it has already rung.
    poll(stack, "2090-01-10T14:00:01")
    assert len(reminders(user)) == 1
    listed = user.items("/events", **{"from": "2090-01-11", "to": "2090-01-13"})
    assert [each["starts_at"][8:16] for each in listed] == ["11T08:00", "11T12:00", "13T08:00"]
    poll(stack, "2090-01-11T14:00:01")
    user.delete(f"/events/{pills}")
    assert reminders(user) == ["Reminder: Pills"] * 2


def test_a_series_in_a_named_zone_follows_that_zones_clock(user):
    user.chat("Remind me every Monday at 9am New York time to call Jo", sent_at="2093-03-04T10:00:00+01:00")
    listed = user.items("/events", **{"from": "2093-03-20", "to": "2093-04-01"})
    assert [each["starts_at"][5:16] for each in listed] == ["03-23T14:00", "03-30T15:00"]


def test_a_series_rings_on_after_the_clock_was_far_ahead(stack, user):
    id = user.post("/events", kind="reminder", title="Pills", starts_at="2090-01-01T08:00", rrule="FREQ=DAILY")["id"]
    poll(stack, "2090-01-01T08:00:01")
    poll(stack, "2091-06-01T07:00:00")
    before = len(reminders(user))
    for at in ("01T12:00:00", "02T08:00:01", "02T09:00:00", "03T08:00:01"):
        poll(stack, f"2090-01-{at}")
    user.delete(f"/events/{id}")
    assert reminders(user)[:-before] == ["Reminder: Pills"] * 2


def test_a_clock_that_is_set_back_a_little_makes_nothing_ring_twice(stack, user):
    id = user.post("/events", kind="reminder", title="Pills", starts_at="2090-01-01T08:00", rrule="FREQ=DAILY")["id"]
    for at in ("01T08:00:01", "01T07:05:00", "01T08:00:02", "02T08:00:01"):
        poll(stack, f"2090-01-{at}")
    user.delete(f"/events/{id}")
    assert reminders(user) == ["Reminder: Pills"] * 2


def test_waking_at_night_brings_no_nagging_and_no_stale_briefing(stack, user):
    user.post("/events", kind="briefing", title="Briefing", starts_at="2090-01-10T07:00")
    id = user.post("/events", kind="reminder", title="Tax", starts_at="2090-01-10T06:00", nag_minutes=30)["id"]
    poll(stack, "2090-01-10T06:00:01")
    poll(stack, "2090-01-11T03:00:00")
    user.delete(f"/events/{id}")
    assert reminders(user) == ["Reminder: Tax"]
