"""Changing and ending the link to a calendar. Nothing here reaches its server. The caller holds the user's lock."""

from sqlalchemy import delete, exists, or_, select, update
from sqlalchemy.orm import Session

from novaberg_app import clock
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.calendars import CalendarEntryRow, CalendarRow
from novaberg_app.timeline import alarms, outbox


def configure(db: Session, calendar: CalendarRow, values: Json) -> None:
    """Set columns, and bring the other calendars and the alarms in line with them."""
    rang = calendar.rings
    if values.get("is_default"):
        db.execute(update(CalendarRow).where(CalendarRow.user_id == calendar.user_id).values(is_default=False))
    for name, value in values.items():
        setattr(calendar, name, value)
    if calendar.rings == rang:
        return
    now = clock.now()
    for event in db.scalars(select(EventRow).where(EventRow.calendar_id == calendar.id)).all():
        is_ahead = bool(event.rrule) or event.starts_at > now
        if is_ahead or event.next_alarm_at:
            alarms.schedule(event, now)
        if is_ahead and rang == "novaberg":
            outbox.owe(db, CalendarEntryRow.event_id == event.id)


def release(db: Session, calendar: CalendarRow) -> None:
    """Remove the calendar's events here, except those that were made here or hold an edit that the server lacks."""
    is_the_users = or_(CalendarEntryRow.was_here_first, CalendarEntryRow.try_after.is_not(None))
    stays = or_(EventRow.conflicts != [], exists().where(CalendarEntryRow.event_id == EventRow.id, is_the_users))
    for event in db.scalars(select(EventRow).where(EventRow.calendar_id == calendar.id, stays)).all():
        event.calendar_id = None
        if calendar.rings == "calendar" and (event.rrule or event.starts_at > clock.now()):
            alarms.schedule(event, clock.now())
    db.execute(delete(EventRow).where(EventRow.calendar_id == calendar.id))
    db.execute(delete(CalendarEntryRow).where(CalendarEntryRow.calendar_id == calendar.id))
    # A subscription has left out what this calendar had, and must fetch it again.
    subscriptions = update(CalendarRow).where(CalendarRow.user_id == calendar.user_id, ~CalendarRow.writable)
    db.execute(subscriptions.values(validators={}))
