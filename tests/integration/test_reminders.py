"""Reminders fire once. Most tests are their own poller, at times so far ahead that the workers see nothing due."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from sqlalchemy import event

from novaberg_app.agents.notifications import send_queued
from novaberg_app.agents.timeline.reminders import deliver_due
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


def test_after_an_outage_a_series_fires_once_says_so_and_goes_on(stack, user):
    id = user.post("/events", kind="reminder", title="Pills", starts_at="2090-01-01T08:00", rrule="FREQ=DAILY")["id"]
    for at in ("2090-01-05T12:00:00", "2090-01-05T12:00:01", "2090-01-06T08:00:01"):
        poll(stack, at)
    user.delete(f"/events/{id}")
    assert ["late" in text for text in reminders(user)] == [False, True]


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
