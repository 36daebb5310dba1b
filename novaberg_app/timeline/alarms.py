"""When an event's next reminder is due."""

from datetime import datetime, time, timedelta

from sqlalchemy.orm import object_session

from novaberg_app import clock
from novaberg_app.domain.event import RINGING
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.calendars import CalendarRow
from novaberg_app.timeline.occurrences import Occurrence, occurrences_of, whole

Alarm = tuple[datetime, Occurrence]

TIME_IF_UNSAID = time(9)
_SPANS_LOOKED_BACK = [timedelta(days=days) for days in (0.01, 1, 32, 367, 100_000)]
_STILL_WORTH_TELLING = timedelta(hours=1)


def alarm_of(occurrence: Occurrence) -> datetime | None:
    event = occurrence.event
    if event.alarm_is_default and occurrence.all_day and event.kind not in RINGING:
        return None
    if event.remind_seconds_before is not None:
        return occurrence.starts_at - timedelta(seconds=event.remind_seconds_before)
    if event.kind not in RINGING:
        return None
    if occurrence.all_day:
        return clock.to_utc(datetime.combine(occurrence.day(event.timezone), TIME_IF_UNSAID), event.timezone)
    return occurrence.starts_at


def asked_alarm_of(occurrence: Occurrence) -> datetime | None:
    """Return the alarm, unless it is only the default one. These are what people mean by "my reminders"."""
    event = occurrence.event
    return None if event.alarm_is_default and event.kind not in RINGING else alarm_of(occurrence)


def set_default(event: EventRow, minutes: int | None) -> None:
    """Give an event the user's default alarm, which is for appointments with a time of day."""
    fits = event.kind == "appointment" and not event.all_day
    event.remind_seconds_before = minutes * 60 if fits and minutes is not None else None


def first_alarm_after(event: EventRow, moment: datetime) -> Alarm | None:
    first = alarm_of(whole(event))
    if first is None:
        return None
    for occurrence in occurrences_of(event, moment + (event.starts_at - first) - timedelta(hours=2)):
        if (alarm := alarm_of(occurrence)) and alarm > moment:
            return alarm, occurrence
    return None


def last_alarm_between(event: EventRow, first: datetime, last: datetime) -> Alarm | None:
    """Look back in growing steps, since an hourly series has many alarms and a yearly one few."""
    for span in _SPANS_LOOKED_BACK:
        found, since = None, max(first, last - span) - timedelta(microseconds=1)
        while (later := first_alarm_after(event, found[0] if found else since)) and later[0] <= last:
            found = later
        if found or last - span <= first:
            return found
    return None


def schedule(event: EventRow, now: datetime) -> None:
    """Set `next_alarm_at`. Call it after every change to an event, also to one that was copied in from an archive."""
    due = (event.snoozed_until, None if _rings_elsewhere(event) else _regular_alarm(event, now))
    event.next_alarm_at = None if event.done else min((moment for moment in due if moment), default=None)


def _rings_elsewhere(event: EventRow) -> bool:
    db = object_session(event)
    calendar = db.get(CalendarRow, event.calendar_id) if db and event.calendar_id else None
    return calendar is not None and calendar.rings == "calendar"


def _regular_alarm(event: EventRow, now: datetime) -> datetime | None:
    if event.rrule or event.source == "import":
        # An alarm that is already owed must survive an edit during an outage.
        floor = min(now, event.next_alarm_at or now) - timedelta(seconds=1)
        found = first_alarm_after(event, max(floor, event.last_alarm_at or floor))
        return found[0] if found else None
    alarm = alarm_of(whole(event))
    long_over = event.kind not in RINGING and whole(event).over_at < now - _STILL_WORTH_TELLING
    # Who books something for a quarter of an hour from now needs no default alarm that is already late.
    pointless = long_over or (event.alarm_is_default and event.kind not in RINGING)
    if alarm is None or alarm == event.last_alarm_at or (pointless and alarm < now and alarm != event.next_alarm_at):
        return None
    return alarm
