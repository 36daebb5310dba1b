"""Measures linked calendars against a real Radicale on loopback.

python -m benchmarks.caldav edits [--edits 1000] [--seed 1]
python -m benchmarks.caldav titles FOLDER
python -m benchmarks.caldav speed [--events 5000]
"""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path

from benchmarks.caldav_edits import Trial
from tests.support.caldav import Radicale, Relay, without_tokens
from tests.support.client import wait_for
from tests.support.sample_files import calendar_of
from tests.support.servers import running_servers
from tests.support.stack import Stack

STAMPS = ("DTSTAMP:", "LAST-MODIFIED:")
NEW_TITLE = "A new title"


def edits(stack, radicale, given):
    outcome = Trial(stack, stack.new_user(), radicale, given.seed).run(given.edits, edits_between_faults=20)
    print(f"{outcome.edits.total()} edits: {dict(sorted(outcome.edits.items()))}")
    print(f"{outcome.faults.total()} faults: {dict(outcome.faults)}")
    print(f"{outcome.events} events, {outcome.conflicts} conflicts shown, {len(outcome.problems)} problems")
    print(*outcome.problems, sep="\n")


def titles(stack, radicale, given):
    """Change each title of each calendar in turn, and compare all that the server has, line by line."""
    for file in sorted(given.folder.rglob("*.ics")):
        user, phone = stack.new_user(), radicale.new_calendar()
        if not (put := phone.request("PUT", data=file.read_bytes(), headers={"Content-Type": "text/calendar"})).ok:
            print(f"{file.name}: Radicale refuses it with status {put.status_code}")
            continue
        path = f"/calendars/{user.post('/calendars', url=phone.url, writable=True, **phone.login)['id']}/refresh"
        events, changed, others = user.items("/events"), 0, []
        for event in events:
            before = lines_of(phone)
            user.patch(f"/events/{event['id']}", title=NEW_TITLE)
            user.post(path)
            after = lines_of(phone)
            changed += any(line == f"SUMMARY:{NEW_TITLE}" for _, line in after - before)
            differing = [line for _, line in (before - after) + (after - before)]
            others += [line for line in differing if not line.startswith(("SUMMARY", *STAMPS))]
        print(f"{file.name}: {len(phone.files())} on the server, {changed} titles changed, other lines: {others}")


def lines_of(phone):
    return Counter((name, line) for name, text in phone.files().items() for line in text.splitlines())


def speed(stack, radicale, given):
    user, phone = stack.new_user(), radicale.new_calendar()
    with Relay(radicale.url) as relay:
        path = f"/calendars/{user.post('/calendars', url=relay.url + phone.path, default=True, **phone.login)['id']}"
        id = user.post("/events", title="Vet", starts_at="2030-03-09T10:00")["id"]
        name = wait_for(phone.files).popitem()[0]
        print(f"a change shows on the server: {delays(user, id, phone, name)}")
        user.delete(path)

        user, phone = stack.new_user(), radicale.new_calendar()
        many = (
            f"UID:{n}\nSUMMARY:Shift {n}\nDTSTART:{2020 + n % 12}03{10 + n % 19}T090000Z" for n in range(given.events)
        )
        phone.request("PUT", data=calendar_of(*many), headers={"Content-Type": "text/calendar"}).raise_for_status()
        began, relay.methods = time.monotonic(), []
        path = f"/calendars/{user.post('/calendars', url=relay.url + phone.path, default=True, **phone.login)['id']}"
        wait_for(lambda: user.get(path)["synced_at"], "the first sync", seconds=1200)
        print(f"first sync of {len(user.items('/events'))} events: {len(relay.methods)} requests, {since(began)}")
        for label, relay.meddle in (("by token", None), ("by ETags", without_tokens)):
            began, relay.methods, before = time.monotonic(), [], user.get(path)["synced_at"]
            user.post(f"{path}/refresh")
            wait_for(lambda before=before: user.get(path)["synced_at"] != before, "the sync")
            print(f"unchanged, {label}: {len(relay.methods)} requests, {since(began)}")
        relay.meddle = None
        user.post(f"{path}/refresh")
        first = user.get("/events", limit=1)["items"][0]
        name = phone.name_of(f"SUMMARY:{first['title']}\n")
        print(f"a change shows in that calendar: {delays(user, first['id'], phone, name)}")


def delays(user, id, phone, name):
    seconds = []
    for number in range(20):
        time.sleep(1.5)
        began, title = time.monotonic(), f"Changed {number}."
        user.patch(f"/events/{id}", title=title)
        wait_for(lambda title=title: title in phone.request("GET", name).text, "the change")
        seconds.append(time.monotonic() - began)
    return f"median {statistics.median(seconds):.2f} s, slowest of {len(seconds)} {max(seconds):.2f} s"


def since(began):
    return f"{time.monotonic() - began:.1f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["edits", "titles", "speed"])
    parser.add_argument("folder", nargs="?", type=Path, default=Path())
    for name, default in (("--edits", 1000), ("--seed", 1), ("--events", 5000)):
        parser.add_argument(name, type=int, default=default)
    given = parser.parse_args()
    with (
        running_servers() as servers,
        Stack(servers, ("api", "worker", "beat"), outbound_hosts="127.0.0.1") as stack,
        Radicale() as radicale,
    ):
        {"edits": edits, "titles": titles, "speed": speed}[given.measure](stack, radicale, given)
        print(*(line for line in stack.logs().splitlines() if "caldav" in line and "error" in line), sep="\n")


if __name__ == "__main__":
    main()
