"""Finds the event that a file on the server is another copy of, so that linking a calendar doubles nothing."""

from contextlib import suppress
from uuid import UUID

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from novaberg_app.caldav.versions import ALARM, Agreed, fields_of, version_of
from novaberg_app.formats.event_import import subscribed_uid
from novaberg_app.formats.event_versions import columns_of, digests_of
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.base import Json
from novaberg_app.store.models.calendars import CalendarRow, EventOriginRow
from novaberg_app.timeline.outbox import OWN_UID_SUFFIX


def subscribed_copies(db: Session, calendar: CalendarRow, uid: str, *, has_parts: bool) -> list[EventRow]:
    """Return what subscriptions hold under this UID, and with `has_parts` the events that its extra dates became."""
    once_subscribed = or_(~CalendarRow.writable, CalendarRow.id == calendar.id)
    ids = db.scalars(select(CalendarRow.id).where(CalendarRow.user_id == calendar.user_id, once_subscribed))
    names = [subscribed_uid(id, uid) for id in ids]
    parts = [EventRow.uid.startswith(f"{name}#", autoescape=True) for name in names if has_parts]
    family = or_(EventRow.uid.in_(names), *parts)
    return list(db.scalars(select(EventRow).where(EventRow.user_id == calendar.user_id, family)))


def own_twin(db: Session, user_id: UUID, uid: str, theirs: Json) -> EventRow | None:
    """Return the event from a file, an archive or an earlier link. Some programs give one UID to different events."""
    same = EventRow.uid == uid
    with suppress(ValueError):
        same |= uid.endswith(OWN_UID_SUFFIX) and EventRow.id == UUID(uid.removesuffix(OWN_UID_SUFFIX))
    for row in db.scalars(select(EventRow).where(EventRow.user_id == user_id, EventRow.calendar_id.is_(None), same)):
        is_alike = row.title == theirs["title"] or row.starts_at == theirs["starts_at"]
        if is_alike or row.agreed or uid.endswith(OWN_UID_SUFFIX):
            return row
    return None


def first_agreement(db: Session, row: EventRow, uid: str, theirs: Json) -> Agreed | None:
    """Return a base under which an unedited copy follows the server, and None for an event that may hold edits."""
    mine = version_of(row)
    if row.calendar_id:
        # Where a subscription has no alarm, the one here is the user's own.
        base = mine | (fields_of(theirs, ALARM) if theirs["remind_seconds_before"] is None else {})
        return Agreed(base, base)
    origin = select(EventOriginRow).where(EventOriginRow.user_id == row.user_id, EventOriginRow.event_id == row.id)
    is_unedited = any(each.digests == digests_of(columns_of(row), uid) for each in db.scalars(origin))
    return Agreed(mine, mine) if is_unedited else None
