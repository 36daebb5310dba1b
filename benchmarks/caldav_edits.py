"""Seeded edits in Novaberg and on a CalDAV server, with failures in between, and the check on what is left.

Each edit writes a value that occurs only once. It must be there at the end, in the event or in one of its conflicts,
unless somebody who saw it has replaced or deleted it.
"""

import random
import time
from collections import Counter, defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count, cycle
from uuid import UUID
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events

from novaberg_app.domain.write import Write
from novaberg_app.store.database import lock_user
from novaberg_app.store.dispatcher import propose
from novaberg_app.store.models.work import PendingWriteRow
from tests.support.caldav import Relay, hanging_up, losing_answers, refusing_writes, without_tokens
from tests.support.client import wait_for

BERLIN = ZoneInfo("Europe/Berlin")
TEXTS = {"title": "SUMMARY", "location": "LOCATION", "description": "DESCRIPTION"}
KINDS = ["text"] * 8 + ["move"] * 3 + ["date"] * 4 + ["alarm", "undo", "undo", "delete", "create", "create"]
NETWORK = {
    "network": hanging_up,
    "lost answers": losing_answers,
    "full": refusing_writes(507),
    "no tokens": without_tokens,
}
FEWEST_EVENTS = 5


@dataclass
class Outcome:
    edits: Counter = field(default_factory=Counter)
    faults: Counter = field(default_factory=Counter)
    events: int = 0
    conflicts: int = 0
    problems: list = field(default_factory=list)


class Trial:
    def __init__(self, stack, user, radicale, seed):
        self.stack, self.user, self.radicale, self.random = stack, user, radicale, random.Random(seed)
        self.phone, self.numbers, self.outcome = radicale.new_calendar(), count(1), Outcome()
        # By the event's mark, which is the first word of its title.
        self.wanted, self.deleted, self.undone = defaultdict(set), set(), set()

    def run(self, edits, edits_between_faults):
        faults = cycle(["lost answers", "network", None, "server", "worker", "full", "no tokens", None])
        with Relay(self.radicale.url) as self.relay:
            linked = self.user.post(
                "/calendars", url=self.relay.url + self.phone.path, default=True, **self.phone.login
            )
            refresh = f"/calendars/{linked['id']}/refresh"
            while (left := edits - self.outcome.edits.total()) > 0:
                with self.failing(fault := next(faults)):
                    for _ in range(min(left, edits_between_faults)):
                        self.edit(here=fault == "server" or self.random.random() < 0.5)
                        if fault != "worker" and self.random.random() < 0.2:
                            self.user.post(refresh)
            wait_for(lambda: (now := self.user.post(refresh))["waiting"] == 0 and not now["error"], "the last sync")
            self.check()
            self.user.delete(f"/calendars/{linked['id']}")
        return self.outcome

    @contextmanager
    def failing(self, fault):
        self.outcome.faults.update([fault] if fault else [])
        self.relay.meddle = NETWORK.get(fault)
        if fault == "server":
            self.radicale.kill()
        elif fault == "worker":
            self.relay.meddle = self.killing_the_worker
        try:
            yield
        finally:
            if fault == "worker":
                self.create_here()
                wait_for(lambda: "worker" not in self.stack.processes, "the worker's next write", seconds=400)
                self.stack.start("worker")
            elif fault == "server":
                self.radicale.start()
            self.relay.meddle = None

    def killing_the_worker(self, method, _headers, _body, forward):
        """It dies at the worst moment: its write has arrived, and it has stored nothing of that."""
        answer = forward()
        if method in ("PUT", "DELETE") and "worker" in self.stack.processes:
            self.stack.kill("worker")
        return answer

    def edit(self, here):
        kind = self.random.choice(KINDS)
        if here:
            known = sorted(self.user.items("/events"), key=lambda each: each["title"])
        else:
            known = [
                (name, etag, icalendar.Calendar.from_ical(text)) for name, (text, etag) in self.phone.versions().items()
            ]
            known.sort(key=lambda each: master_of(each[2])["SUMMARY"])
        if kind == "create" or len(known) < FEWEST_EVENTS:
            done, kind = self.create_here() if here else self.create_there(), "create"
        else:
            # Most edits go to a few events, so that the two sides meet.
            chosen = self.random.choice(known[:FEWEST_EVENTS] if self.random.random() < 0.6 else known)
            repeats = chosen["rrule"] if here else "RRULE" in master_of(chosen[2])
            kind = "text" if (kind == "date" and not repeats) or (kind == "undo" and not here) else kind
            done = self.edit_here(kind, chosen) if here else self.edit_there(kind, *chosen)
        self.outcome.edits.update([f"{kind} {'here' if here else 'there'}"] if done else [])

    def new_event(self):
        mark = f"e{next(self.numbers):04}"
        self.wanted[mark].add(f"{mark} new")
        return f"{mark} new", self.new_start(), "FREQ=WEEKLY;COUNT=5" if self.random.random() < 0.4 else None

    def new_start(self):
        day = datetime(2030, 3, 4, 4, tzinfo=BERLIN) + timedelta(days=self.random.randrange(28))
        return day + timedelta(seconds=next(self.numbers) * 10)

    def new_text(self, mark):
        return f"{mark} ü, {next(self.numbers)}"

    def replace(self, mark, old, new):
        self.wanted[mark] = self.wanted[mark] - {old} | {new}

    def create_here(self):
        title, start, rule = self.new_event()
        return self.user.post("/events", title=title, starts_at=start.isoformat(), rrule=rule)

    def create_there(self):
        (title, start, rule), event, calendar = self.new_event(), icalendar.Event(), icalendar.Calendar()
        for name, value in {"uid": title[:5], "summary": title, "dtstart": start, "x-own": "kept"}.items():
            event.add(name, value)
        if rule:
            event.add("rrule", icalendar.vRecur.from_ical(rule))
        calendar.add("version", "2.0")
        calendar.add_component(event)
        return self.phone.put(calendar.to_ical().decode())

    def edit_here(self, kind, event):
        mark, path, name = event["title"][:5], f"/events/{event['id']}", self.random.choice(list(TEXTS))
        if kind == "undo":
            return self.edit_and_undo(event, mark)
        if kind == "delete":
            # A sync may have changed the event since it was listed, so what the user saw is not known for sure.
            self.deleted.add(mark)
            self.wanted[mark] -= values_of(event) | values_of(self.user.request("GET", path).json() or event)
            return self.user.request("DELETE", path).ok
        if kind == "alarm":
            return self.user.request("PATCH", path, json={"remind_minutes_before": self.random.randrange(1, 99)}).ok
        if kind == "date":
            day = datetime.fromisoformat(event["starts_at"]).date() + timedelta(weeks=self.random.randrange(1, 5))
            method, body = self.random.choice([("DELETE", {}), ("PATCH", {"starts_at": self.new_start().isoformat()})])
            return self.user.request(method, f"{path}?occurrence={day}", json=body).ok
        name, value = ("starts_at", self.new_start().isoformat()) if kind == "move" else (name, self.new_text(mark))
        if done := self.user.request("PATCH", path, json={name: value, "expected": {name: event[name]}}).ok:
            self.replace(mark, event[name], value)
        return done

    def edit_and_undo(self, event, mark):
        services, value, user_id = self.stack.services, self.new_text(mark), UUID(self.user.id)
        with services.database.transaction() as db:
            id = propose(db, Write("timeline", "update", {"title": value}, target_id=UUID(event["id"])), user_id).id
        services.dispatcher.dispatch(user_id)
        time.sleep(self.random.choice([0, 0.3]))
        with services.database.transaction() as db:
            lock_user(db, user_id)
            write = db.get_one(PendingWriteRow, id)
            if write.status == "applied" and not services.dispatcher.undo(db, [write]):
                self.undone.add(value)
            elif write.before:
                self.replace(mark, write.before["title"], value)
        return True

    def edit_there(self, kind, name, etag, calendar):
        event = master_of(calendar)
        mark, start, old, new = event["SUMMARY"][:5], event["DTSTART"].dt.astimezone(BERLIN), None, None
        if kind == "delete":
            if done := self.phone.request("DELETE", name, headers={"If-Match": etag}).ok:
                self.deleted.add(mark)
                self.wanted[mark] -= {start.isoformat(), *(str(event.get(each)) for each in TEXTS.values())}
            return done
        if kind == "alarm":
            event.subcomponents = [alarm := icalendar.Alarm()]
            alarm.add("action", "AUDIO")
            alarm.add("trigger", -timedelta(minutes=self.random.randrange(1, 99)))
        elif kind == "date":
            self.change_a_date(calendar, start + timedelta(weeks=self.random.randrange(1, 5)))
        elif kind == "move":
            # Like most phones, it drops the single dates of a series that is moved.
            calendar.subcomponents = [each for each in calendar.subcomponents if "RECURRENCE-ID" not in each]
            for each in ("DTSTART", "EXDATE", "RDATE"):
                event.pop(each, None)
            event.add("dtstart", moved := self.new_start())
            old, new = start.isoformat(), moved.isoformat()
        else:
            line = self.random.choice(list(TEXTS.values()))
            old, new = str(event.pop(line, "")), self.new_text(mark)
            event.add(line, new)
            for each in calendar.walk("VEVENT"):
                each[line] = event[line]
        headers = {"If-Match": etag, "Content-Type": "text/calendar"}
        if (done := self.phone.request("PUT", name, data=calendar.to_ical(), headers=headers).ok) and new:
            self.replace(mark, old, new)
        return done

    def change_a_date(self, calendar, which):
        event = master_of(calendar)
        others = [
            each for each in calendar.subcomponents if "RECURRENCE-ID" not in each or each["RECURRENCE-ID"].dt != which
        ]
        calendar.subcomponents = others
        if self.random.random() < 0.5:
            event.add("exdate", which)
            return
        calendar.add_component(
            own := icalendar.Event({name: event[name] for name in ("UID", *TEXTS.values()) if name in event})
        )
        own.add("recurrence-id", which)
        own.add("dtstart", self.new_start())

    def check(self):
        events, problems = self.user.items("/events"), self.outcome.problems
        calendars = [icalendar.Calendar.from_ical(text) for text, _ in self.phone.versions().values()]
        marks = (
            Counter(each["title"][:5] for each in events),
            Counter(master_of(each)["SUMMARY"][:5] for each in calendars),
        )
        problems += [f"doubled: {mark}" for side in marks for mark, number in side.items() if number > 1]
        by_mark = {each["title"][:5]: each for each in events}
        for mark, wanted in self.wanted.items():
            shown = by_mark.get(mark)
            problems += [f"lost: {value} of {mark}" for value in wanted - (values_of(shown) if shown else set())]
            if shown and mark in self.deleted and not shown["conflicts"]:
                problems.append(f"back without a word: {mark}")
        problems += [f"not undone: {each['title']}" for each in events if each["title"] in self.undone]
        listed = self.user.items("/events", **{"from": "2030-01-01", "to": "2030-12-31"})
        here = Counter(
            (datetime.fromisoformat(each["starts_at"]).astimezone(UTC), *map(each.get, TEXTS)) for each in listed
        )
        there = Counter(
            (each["DTSTART"].dt.astimezone(UTC), *(str(each.get(line, "")) for line in TEXTS.values()))
            for calendar in calendars
            for each in recurring_ical_events.of(calendar).at(2030)
        )
        problems += [f"only here: {each}" for each in here - there] + [f"only there: {each}" for each in there - here]
        for event in map(master_of, calendars):
            minutes = [-each["TRIGGER"].dt.total_seconds() / 60 for each in event.walk("VALARM")] or [None]
            if by_mark.get(event["SUMMARY"][:5], {}).get("remind_minutes_before") != minutes[0]:
                problems.append(f"another alarm: {event['SUMMARY']}")
            if "@novaberg" not in event["UID"] and "X-OWN" not in event:
                problems.append(f"a foreign line is gone: {event['SUMMARY']}")
        self.outcome.events, self.outcome.conflicts = len(events), sum(len(each["conflicts"]) for each in events)


def master_of(calendar):
    return next(each for each in calendar.walk("VEVENT") if "RECURRENCE-ID" not in each)


def values_of(event):
    versions = [event, *(each["here"] for each in event.get("conflicts", []) if each["here"])]
    return {version.get(name) for version in versions for name in (*TEXTS, "starts_at")}
