"""Which calendar an event belongs to, and the note that its server is owed a change. The caller holds the user's lock.

Only a write that passes through here can delete something on a server. Rows that go with their calendar or their user
leave no note.
"""

from uuid import UUID, uuid4

from sqlalchemy import ColumnElement, exists, func, select, update
from sqlalchemy.orm import Session

from novaberg_app.domain.event import RINGING
from novaberg_app.errors import InvalidInput, NotFound, because
from novaberg_app.store.models.actions import EventRow
from novaberg_app.store.models.calendars import CalendarEntryRow, CalendarRow

OWN_UID_SUFFIX = "@novaberg"

# An event in a calendar is the user's to change if an entry stands for it. All others there are copies.
HAS_ENTRY = exists().where(CalendarEntryRow.event_id == EventRow.id)


def entry_of(db: Session, event: EventRow) -> CalendarEntryRow | None:
    its_own = (CalendarEntryRow.event_id == event.id, CalendarEntryRow.calendar_id == event.calendar_id)
    return db.scalar(select(CalendarEntryRow).where(*its_own)) if event.calendar_id else None


def is_a_copy(db: Session, event: EventRow) -> bool:
    """Say whether the event can be changed only where it comes from."""
    return event.calendar_id is not None and entry_of(db, event) is None


def default_calendar(db: Session, user_id: UUID) -> UUID | None:
    return db.scalar(select(CalendarRow.id).where(CalendarRow.user_id == user_id, CalendarRow.is_default))


def check_calendar(db: Session, user_id: UUID, calendar_id: UUID | str, kind: str) -> None:
    """Raise unless the user can put an event of this kind into the calendar."""
    calendar = db.get(CalendarRow, UUID(str(calendar_id)))
    if calendar is None or calendar.user_id != user_id:
        raise NotFound("There is no calendar with this id.")
    if not calendar.writable:
        raise InvalidInput(
            because("event_subscribed", "It is a subscribed calendar, which cannot be written to."), field="calendar_id"
        )
    if kind in RINGING:
        raise InvalidInput(code="calendar_stays_at_home")


def note_change(db: Session, event_id: UUID, was_in: UUID | None) -> None:
    """Note that an event was made, changed or deleted. `was_in` is the calendar that it was in before."""
    event = db.get(EventRow, event_id)
    if event and event.calendar_id and event.calendar_id != was_in and entry_of(db, event) is None:
        _add_entry(db, event)
    if was_in or (event and event.calendar_id):
        owe(db, CalendarEntryRow.event_id == event_id)


def owe(db: Session, *which: ColumnElement[bool]) -> None:
    """Have these entries compared with their events, and sent, at once."""
    db.execute(update(CalendarEntryRow).where(*which).values(try_after=func.now(), tries=0))


def new_name() -> str:
    return f"{uuid4()}.ics"


def _add_entry(db: Session, event: EventRow) -> None:
    """An event that changes calendars, or goes on from a series that was split, takes along what is not modelled."""
    event.uid = event.uid or f"{event.id}{OWN_UID_SUFFIX}"
    mine = select(CalendarEntryRow).where(CalendarEntryRow.user_id == event.user_id, CalendarEntryRow.text != "")
    earlier = db.scalar(mine.where(CalendarEntryRow.event_id == event.id))
    pattern = earlier or (event.series_id and db.scalar(mine.where(CalendarEntryRow.event_id == event.series_id)))
    entry = CalendarEntryRow(user_id=event.user_id, calendar_id=event.calendar_id, event_id=event.id, name=new_name())
    entry.uid, entry.text = earlier.uid if earlier else event.uid, pattern.text if pattern else ""
    entry.was_here_first = True
    db.add(entry)
