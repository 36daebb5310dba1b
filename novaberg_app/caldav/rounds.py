"""When linked calendars are synced: at once if something is owed, and otherwise every few minutes."""

import threading
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from sqlalchemy import exists, func, or_, select, update

from novaberg_app import clock
from novaberg_app.caldav.sync import Round
from novaberg_app.channels.lanes import Lanes
from novaberg_app.errors import NotFound
from novaberg_app.services import Services
from novaberg_app.store.models.calendars import CalendarEntryRow, CalendarRow

SYNC_EVERY = timedelta(minutes=5)

_LOCKS = 0x43616C44
# Each round holds a connection for its lock.
_AT_ONCE = threading.BoundedSemaphore(16)
_lanes = Lanes("Syncing a calendar")


def sync_due(services: Services) -> list[threading.Thread]:
    """Start on the calendars that are owed a change or were not looked at for a while, and return at once."""
    now = clock.now()
    is_owed = exists().where(CalendarEntryRow.calendar_id == CalendarRow.id, CalendarEntryRow.try_after <= func.now())
    is_stale = or_(
        CalendarRow.checked_at.is_(None), ~CalendarRow.checked_at.between(now - SYNC_EVERY, now + SYNC_EVERY)
    )
    with services.database.transaction() as db:
        ids = db.scalars(select(CalendarRow.id).where(CalendarRow.writable, or_(is_owed, is_stale))).all()
    return [_lanes.start(id, partial(_sync, services, id, waits=False)) for id in ids]


def next_sending(services: Services) -> datetime | None:
    with services.database.transaction() as db:
        wait = db.scalar(select(func.min(CalendarEntryRow.try_after) - func.now()))
    return None if wait is None else clock.now() + wait


def sync_now(services: Services, calendar_id: UUID, seconds: float) -> None:
    """Run a round that begins after this call, and wait for it for at most `seconds` and as long again."""
    work = partial(_sync, services, calendar_id, waits=True)
    is_under_way = _lanes.is_busy(calendar_id)
    (thread := _lanes.start(calendar_id, work)).join(seconds)
    if is_under_way and not thread.is_alive():
        _lanes.start(calendar_id, work).join(seconds)


def _sync(services: Services, calendar_id: UUID, *, waits: bool) -> None:
    """One round at a time for a calendar, across all processes. The lock goes when its process dies."""
    key = (_LOCKS, calendar_id.int % 2**31)
    with _AT_ONCE, services.database.lock_engine.begin() as connection, suppress(NotFound):
        if waits:
            connection.execute(select(func.pg_advisory_xact_lock(*key)))
        elif not connection.scalar(select(func.pg_try_advisory_xact_lock(*key))):
            return
        with services.database.transaction() as db:
            linked = update(CalendarRow).where(CalendarRow.id == calendar_id, CalendarRow.writable)
            calendar = db.scalar(linked.values(checked_at=clock.now()).returning(CalendarRow))
        if calendar:
            Round(services, calendar).run(everything=waits)
