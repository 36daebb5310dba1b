"""The occurrences of events between two times, with the skipped ones left out and the moved ones moved."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import takewhile
from uuid import UUID

from sqlalchemy import and_, func, or_, select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.times import recurrence

DAY = timedelta(days=1)
EARLIEST = datetime(1899, 1, 1, tzinfo=UTC)
LATEST = datetime(2202, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Occurrence:
    """`key` tells the occurrences of a series apart, and is None for a single event or a whole series."""

    event: EventRow
    title: str
    starts_at: datetime
    ends_at: datetime | None
    key: str | None = None

    @property
    def all_day(self) -> bool:
        return bool(self._own.get("all_day", self.event.all_day))

    @property
    def location(self) -> str:
        return str(self._own.get("location", self.event.location) or "")

    @property
    def description(self) -> str:
        return str(self._own.get("description", self.event.description) or "")

    @property
    def _own(self) -> Json:
        return (self.event.exceptions.get(self.key) if self.key else None) or {}

    def day(self, zone: str) -> date:
        """An all-day event keeps its date wherever the user is."""
        return clock.to_local(self.starts_at, self.event.timezone if self.all_day else zone).date()

    def last_day(self, zone: str) -> date:
        last = max(self.starts_at, (self.ends_at or self.starts_at) - timedelta(seconds=1))
        return clock.to_local(last, self.event.timezone if self.all_day else zone).date()

    @property
    def over_at(self) -> datetime:
        if self.ends_at and self.ends_at > self.starts_at:
            return self.ends_at
        if self.all_day:
            return clock.start_of_day(self.day(self.event.timezone) + DAY, self.event.timezone)
        return self.starts_at + timedelta(microseconds=1)


def wall(moment: datetime, zone: str) -> datetime:
    return clock.to_local(moment, zone).replace(tzinfo=None)


def key_of(start: datetime) -> str:
    """Return the key of the occurrence that starts at this time on the wall clock."""
    return start.isoformat(timespec="seconds")


def occurrence_key(original_start: datetime, zone: str) -> str:
    """Where the rule puts an occurrence, on the wall clock of its event."""
    return key_of(wall(original_start, zone))


def whole(event: EventRow) -> Occurrence:
    return Occurrence(event, event.title, event.starts_at, event.ends_at)


def by_key(event: EventRow, key: str) -> Occurrence:
    zone = event.timezone
    if own := event.exceptions.get(key):
        ends_at = datetime.fromisoformat(own["ends_at"]) if own.get("ends_at") else None
        return Occurrence(
            event, own.get("title") or event.title, datetime.fromisoformat(own["starts_at"]), ends_at, key
        )
    start = datetime.fromisoformat(key)
    length = wall(event.ends_at, zone) - wall(event.starts_at, zone) if event.ends_at else None
    ends_at = None if length is None else clock.to_utc(start + length, zone)
    return Occurrence(event, event.title, clock.to_utc(start, zone), ends_at, key)


def occurrences_of(event: EventRow, start: datetime, end: datetime = LATEST) -> Iterator[Occurrence]:
    """Return those that are not over at `start` and begin before `end`, in order."""
    found: Iterator[Occurrence] = iter([whole(event)])
    if event.rrule:
        zone = event.timezone
        since = wall(start, zone) - (whole(event).over_at - event.starts_at) - timedelta(hours=2)
        starts = recurrence.starts(event.rrule, wall(event.starts_at, zone), zone, since)
        keys = map(key_of, starts)
        regular = (by_key(event, key) for key in keys if key not in event.exceptions)
        moved = sorted((by_key(event, key) for key, own in event.exceptions.items() if own), key=_order)
        found = heapq.merge(regular, moved, key=_order)
    return (each for each in takewhile(lambda each: each.starts_at < end, found) if each.over_at > start)


def occurrences_between(db: Session, user_id: UUID, start: datetime, end: datetime) -> Iterator[Occurrence]:
    """Return all of a user's, in order. They are computed as they are taken."""
    single = and_(EventRow.starts_at < end, func.coalesce(EventRow.ends_at, EventRow.starts_at) > start - 2 * DAY)
    events = db.scalars(select(EventRow).where(EventRow.user_id == user_id, or_(single, EventRow.rrule.is_not(None))))
    return heapq.merge(*(occurrences_of(event, start, end) for event in events), key=_order)


def occurrences_on(db: Session, user_id: UUID, first: date, last: date, zone: str) -> Iterator[Occurrence]:
    """Return those that touch the days from `first` to `last`, as seen from the zone."""
    start, end = clock.start_of_day(first, zone), clock.start_of_day(last + DAY, zone)
    near = occurrences_between(db, user_id, start - DAY, end + DAY)
    return (each for each in near if each.day(zone) <= last and each.last_day(zone) >= first)


def _order(occurrence: Occurrence) -> tuple[datetime, str, UUID]:
    return occurrence.starts_at, occurrence.title, occurrence.event.id
