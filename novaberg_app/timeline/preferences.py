"""Brings a user's events in line with changed settings. The caller holds the user's lock."""

from datetime import datetime

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.domain.event import RINGING
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.calendars import CalendarEntryRow
from novaberg_app.store.models.people import UserRow
from novaberg_app.timeline import alarms, outbox
from novaberg_app.timeline.occurrences import wall
from novaberg_app.times import recurrence

_ON_THE_WALL_CLOCK = ("starts_at", "ends_at", "last_alarm_at", "next_alarm_at")


def apply_default_alarm(db: Session, user: UserRow) -> None:
    """Give the user's default alarm to the events that follow it."""
    for event in db.scalars(select(EventRow).where(EventRow.user_id == user.id, EventRow.alarm_is_default)):
        alarms.set_default(event, user.default_alarm_minutes)
        alarms.schedule(event, clock.now())
        if event.calendar_id and (event.rrule or event.starts_at > clock.now()):
            outbox.owe(db, CalendarEntryRow.event_id == event.id)


def follow_time_zone(db: Session, user: UserRow, old_zone: str) -> None:
    """Repeating reminders and all-day events keep their local time in the new zone. All others keep their moment."""
    repeating_reminder = EventRow.kind.in_(RINGING) & EventRow.rrule.is_not(None)
    at_home = (EventRow.user_id == user.id, EventRow.timezone == old_zone)
    for event in db.scalars(select(EventRow).where(*at_home, or_(repeating_reminder, EventRow.all_day))):
        # "Every six hours" is about the time in between.
        if event.all_day or recurrence.parts_of(event.rrule or "")["FREQ"] not in ("MINUTELY", "HOURLY"):
            _relocate(event, user.timezone)


def _relocate(event: EventRow, zone: str) -> None:
    old_zone = event.timezone

    def there(moment: datetime) -> datetime:
        return clock.to_utc(wall(moment, old_zone), zone)

    # The last and the next alarm move too, so that today's neither rings twice nor is left out.
    for name in _ON_THE_WALL_CLOCK:
        if moment := getattr(event, name):
            setattr(event, name, there(moment))
    exceptions = {key: own and dict(own) for key, own in event.exceptions.items()}
    for own in filter(None, exceptions.values()):
        for name in filter(own.get, ("starts_at", "ends_at")):
            own[name] = there(datetime.fromisoformat(own[name])).isoformat()
    if event.rrule and (until := recurrence.until_of(event.rrule, old_zone)):
        event.rrule = recurrence.ending_at(event.rrule, until, zone)
    event.exceptions, event.timezone = exceptions, zone
    alarms.schedule(event, clock.now())
