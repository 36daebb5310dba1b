"""Any sequence of changes to a series gives the dates that a plain list of its occurrences gives."""

import random
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import pytest

FIRST, WEEKS, STEPS = datetime.fromisoformat("2093-03-16T09:00"), 8, 9
TITLES = ("Pilates", "Boxing", "Rowing", "Fencing", "Judo", "Karate", "Tennis", "Squash", "Hockey")


@dataclass(frozen=True)
class Date:
    regular: datetime
    """Where the series' rule puts it."""
    start: datetime
    title: str
    has_own_title: bool = False


class Both:
    """Makes each change through the API and to the list."""

    def __init__(self, user, rng):
        self.user, self.rng, self.titles = user, rng, iter(TITLES)
        user.post("/events", title="Yoga", starts_at=FIRST.isoformat(), rrule=f"FREQ=WEEKLY;COUNT={WEEKS}")
        self.dates = [Date(*[FIRST + timedelta(weeks=week)] * 2, "Yoga") for week in range(WEEKS)]

    def stored(self):
        return self.user.items("/events", **{"from": "2093-03-01", "to": "2093-06-30"})

    def change(self, at, following=False, **changes):
        event = self.stored()[at]
        scope = f"occurrence={event['occurrence']}&following={following}" if event["occurrence"] else ""
        self.user.patch(f"/events/{event['id']}?{scope}", **changes)

    def elsewhere_in_its_week(self, at):
        regular = self.dates[at].regular
        monday = regular.replace(hour=0) - timedelta(days=regular.weekday())
        return monday + timedelta(days=self.rng.randrange(5), hours=self.rng.randrange(7, 20))

    def move(self, at):
        self.change(at, starts_at=(start := self.elsewhere_in_its_week(at)).isoformat())
        self.dates[at] = replace(self.dates[at], start=start)

    def skip(self, at):
        event = self.stored()[at]
        self.user.delete(f"/events/{event['id']}", occurrence=event["occurrence"])
        del self.dates[at]

    def rename(self, at):
        self.change(at, title=(title := next(self.titles)))
        self.dates[at] = replace(self.dates[at], title=title, has_own_title=True)

    def rename_later_ones(self, at):
        self.change(at, following=True, title=(title := next(self.titles)))
        self.dates[at] = replace(self.dates[at], has_own_title=False)
        self.dates[at:] = [each if each.has_own_title else replace(each, title=title) for each in self.dates[at:]]

    def move_later_ones(self, at):
        """A date that was moved by itself stays where it is."""
        start, first = self.elsewhere_in_its_week(at), self.dates[at]
        if start.weekday() == first.start.weekday():
            start += timedelta(days=1)
        self.change(at, following=True, starts_at=start.isoformat())
        for place, each in enumerate(self.dates[at:], at):
            regular = start + timedelta(weeks=each.regular.isocalendar().week - first.regular.isocalendar().week)
            follows = each is first or each.start == each.regular
            self.dates[place] = replace(each, regular=regular, start=regular if follows else each.start)

    def split_and_undo(self, at):
        """Only what was said in chat can be undone."""
        each, now = self.dates[at], "2093-03-11T10:00:00+01:00"
        for message in (f"move {each.title} from {each.start:%d %B} onwards to 9:45pm", "yes"):
            answer = self.user.chat(message, sent_at=now)
            if not answer["awaiting"]:
                break
        if any(action["action"] != "read" for action in answer["actions"]):
            self.user.chat("undo", sent_at=now)


@pytest.mark.parametrize("seed", range(12))
def test_a_series_stays_the_list_of_its_dates(user, seed):
    rng, done = random.Random(seed), []
    both = Both(user, rng)
    changes = (both.move, both.skip, both.rename, both.rename_later_ones, both.move_later_ones, both.split_and_undo)
    for _ in range(STEPS):
        change, at = rng.choice(changes), rng.randrange(len(both.dates))
        done.append((change.__name__, at))
        change(at)
        stored = [(each["starts_at"][:16], each["title"]) for each in both.stored()]
        assert stored == [(f"{each.start:%Y-%m-%dT%H:%M}", each.title) for each in both.dates], done
